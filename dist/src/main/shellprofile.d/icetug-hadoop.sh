# shellcheck shell=bash
# Adds "hadoop iceberg". Link this file into $HADOOP_CONF_DIR/shellprofile.d.

# hdfs, yarn and mapred read the same profiles, and so may ozone.
if [[ ${HADOOP_SHELL_EXECNAME:-} == hadoop ]]; then
  hadoop_add_subcommand iceberg client "move, verify and upgrade Iceberg tables (icetug)"

  hadoop_subcommand_iceberg() {
    local home
    home=$(readlink -f "${BASH_SOURCE[0]}")
    home=${home%/shellprofile.d/*}
    # shellcheck source=dist/src/main/libexec/plugin.sh
    if ! . "$home/libexec/plugin.sh"; then
      echo "Error: ${BASH_SOURCE[0]} must be a link into icetug's folder, not a copy." >&2
      exit 4
    fi
    icetug_exec "$home" "hadoop iceberg" "${HADOOP_OPTS:-} ${HADOOP_CLIENT_OPTS:-} ${HADOOP_ICEBERG_OPTS:-}" "$@"
  }
fi
