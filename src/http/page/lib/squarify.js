/** @file The squarified treemap layout of Bruls, Huizing and van Wijk. Pure. */

/**
 * Divides `box` among `sizes`, which are positive and largest first, into boxes close to square.
 *
 * @param {number[]} sizes
 * @param {Box} box
 * @returns {Box[]}
 */
export function squarify(sizes, box) {
  const scale = (box.width * box.height) / sizes.reduce((total, size) => total + size, 0);
  const areas = sizes.map((size) => size * scale);
  /** @type {Box[]} */
  const boxes = [];
  let { x, y, width, height } = box;
  while (boxes.length < areas.length) {
    const side = Math.min(width, height);
    const { row, area } = nextRow(areas, boxes.length, side);
    const thickness = area / side;
    const upright = width >= height;
    let along = 0;
    for (const length of row.map((each) => each / thickness)) {
      boxes.push(
        upright
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

/**
 * Takes areas from `start` for as long as that makes the row's worst box squarer.
 *
 * @param {number[]} areas
 * @param {number} start
 * @param {number} side
 */
function nextRow(areas, start, side) {
  /** @param {number} total @param {number} smallest */
  const worst = (total, smallest) => Math.max((side / total) ** 2 * areas[start], (total / side) ** 2 / smallest);
  let [end, area] = [start + 1, areas[start]];
  while (end < areas.length && worst(area + areas[end], areas[end]) <= worst(area, areas[end - 1]))
    area += areas[end++];
  return { row: areas.slice(start, end), area };
}
