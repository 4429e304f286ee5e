// Prints the errors that Khronos's validator finds in each GLB.
//
//     node validate.cjs IMAGES GLB...
//
// IMAGES is a folder with a file for each texture, named by its GUID.
"use strict";

const fs = require("node:fs");
// @ts-expect-error The package has no types.
const validator = require("gltf-validator");

const ERROR = 0;
const [images, ...files] = process.argv.slice(2);
const options = {
  /** @param {string} uri A cooked model may need nothing but other assets. */
  async externalResourceFunction(uri) {
    if (!uri.startsWith("asset://")) throw new Error(`it asks for ${uri}`);
    return new Uint8Array(fs.readFileSync(`${images}/${uri.slice("asset://".length)}`));
  },
};

(async () => {
  for (const file of files) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), options);
    for (const { severity, code, pointer, message } of report.issues.messages) {
      if (severity === ERROR) console.log(`${file}: ${code} at ${pointer}: ${message}`);
    }
  }
  console.log(`${files.length} files read`);
})();
