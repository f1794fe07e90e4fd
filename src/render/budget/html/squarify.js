// The squarified treemap layout of Bruls, Huizing and van Wijk.

/** A box for each of `nodes`, in order, with an area in proportion to its tokens. */
function squarify(nodes, { x, y, width, height }) {
  const sized = nodes.filter((node) => node.tokens > 0);
  const areaPerToken = (width * height) / sumOf(sized, "tokens");
  const areas = sized.map((node) => node.tokens * areaPerToken);
  const boxes = [];
  while (boxes.length < sized.length) {
    const side = Math.min(width, height);
    const row = squarestRow(areas.slice(boxes.length), side);
    const thickness = row.reduce((sum, area) => sum + area) / side;
    const isColumn = width >= height;
    let along = 0;
    for (const area of row) {
      const [node, length] = [sized[boxes.length], area / thickness];
      boxes.push(
        isColumn
          ? { node, x, y: y + along, width: thickness, height: length }
          : { node, x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

/** The first few of `areas`: as many as bring a row along `side` closer to squares. */
function squarestRow(areas, side) {
  let [total, largest, smallest, best] = [0, 0, Infinity, Infinity];
  for (const [index, area] of areas.entries()) {
    total += area;
    largest = Math.max(largest, area);
    smallest = Math.min(smallest, area);
    const square = (total / side) ** 2;
    const worstRatio = Math.max(largest / square, square / smallest);
    if (worstRatio > best) return areas.slice(0, index);
    best = worstRatio;
  }
  return areas;
}
