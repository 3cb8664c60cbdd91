# shellcheck shell=bash
# Makes "ozone iceberg" run icetug. Link this file into $OZONE_CONF_DIR/shellprofile.d.

# Ozone and Hadoop may share a folder of profiles.
if declare -F ozone_add_subcommand >/dev/null; then
  ozone_add_subcommand iceberg client "move, verify and upgrade Iceberg tables (icetug)"

  # Keeps the built-in command out of the usage text.
  ozone_iceberg_available() {
    return 1
  }

  ozone_subcommand_iceberg() {
    local home
    home=$(readlink -f "${BASH_SOURCE[0]}")
    home=${home%/shellprofile.d/*}
    # shellcheck source=dist/src/main/libexec/plugin.sh
    if ! . "$home/libexec/plugin.sh"; then
      echo "Error: ${BASH_SOURCE[0]} must be a link into icetug's folder, not a copy." >&2
      exit 4
    fi
    icetug_exec "$home" "ozone iceberg" "${OZONE_OPTS:-} ${OZONE_CLIENT_OPTS:-} ${OZONE_ICEBERG_OPTS:-}" "$@"
  }
fi
