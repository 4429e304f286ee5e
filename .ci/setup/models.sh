# The judges of cooked models, and the linters for the fault injector and the fuzzing scripts.
apt_install assimp-utils clang-format cppcheck shellcheck
npm install --prefix "$TOOLS/gltf" --ignore-scripts --no-audit --no-fund gltf-validator@2.0.0-dev.3.10
export NODE_PATH="$TOOLS/gltf/node_modules"
