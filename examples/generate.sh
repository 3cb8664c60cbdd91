#!/usr/bin/env bash
# Writes examples/orders again, with the ExampleTable class of the testkit module.
set -euo pipefail
cd "$(dirname "$0")/.."

mvn -B -q -Dquick -pl testkit compile dependency:build-classpath -Dmdep.outputFile=target/classpath
rm -rf examples/orders
java -Dorg.slf4j.simpleLogger.defaultLogLevel=off -cp "testkit/target/classes:$(<testkit/target/classpath)" \
  dev.icetug.testkit.ExampleTable examples/orders
