# shellcheck shell=bash
# What the shell profiles share.

# icetug_exec HOME COMMAND JAVA_OPTIONS ARGUMENT...
# Of the cluster's Java options, only properties and heap sizes are sure to suit another JVM.
icetug_exec() {
  local home=$1 word kept=
  local -a words
  export ICETUG_COMMAND=$2
  read -r -d '' -a words <<<"$3" || true
  shift 3
  for word in ${words[@]+"${words[@]}"}; do
    [[ $word != -D* && $word != -Xm[sx]* ]] || kept+="$word "
  done
  export ICETUG_OPTS=$kept${ICETUG_OPTS:-}
  export JAVA_HOME ICETUG_JAVA_HOME ICETUG_CLASSPATH HADOOP_CONF_DIR OZONE_CONF_DIR
  exec "$home/bin/icetug" "$@"
}
