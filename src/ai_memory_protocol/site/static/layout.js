// Placing a graph's nodes: each connected group by itself, then the groups side by side in rows.
"use strict";

const memoryLayout = (() => {
  const CELL = { w: 162, h: 86 };
  // A phone has room for two boxes side by side, and names each link between the rows.
  const NARROW = { columns: 2, rowHeight: 104 };
  const SLOT = { w: 196, h: 100 };
  const WIDEST_ROW = 4;
  const MOST_ROWS = 6;
  const PASSES = 8;

  /** The nodes by their distance from a hub or, in a chain, from where its arrows start. */
  function rowsOf(group) {
    const nodes = group.nodes();
    const hub = nodes.max((node) => node.degree()).ele;
    const root = hub.degree() > 2 ? hub : (nodes.roots()[0] ?? hub);
    const rows = [];
    const visit = (node, _edge, _from, _index, depth) => void (rows[depth] ??= []).push(node);
    group.bfs({ root, visit });
    return rows;
  }

  function arrange(group) {
    const rows = rowsOf(group);
    if (rows.length > MOST_ROWS || rows.some((row) => row.length > WIDEST_ROW)) {
      return spread(rows.flat());
    }
    rows.forEach((row, y) =>
      row.forEach((node, x) => node.position({ x: (x - row.length / 2) * CELL.w, y: y * CELL.h })),
    );
  }

  function arrangeNarrow(group) {
    let y = 0;
    for (const row of rowsOf(group)) {
      for (let start = 0; start < row.length; start += NARROW.columns) {
        const line = row.slice(start, start + NARROW.columns);
        line.forEach((node, x) => node.position({ x: (x - line.length / 2) * CELL.w, y }));
        y += NARROW.rowHeight;
      }
    }
  }

  /** Places laid like bricks, so that no two boxes overlap; the middle ones come first. */
  function slots(count) {
    const columns = Math.ceil(Math.sqrt(count * 0.7));
    const rows = Math.ceil((count * 1.2) / columns);
    const all = Array.from({ length: columns * rows }, (_, n) => {
      const [row, column] = [Math.floor(n / columns), n % columns];
      return { x: (column + (row % 2) / 2 - columns / 2) * SLOT.w, y: (row - rows / 2) * SLOT.h };
    });
    return all.sort((a, b) => Math.hypot(a.x, a.y) - Math.hypot(b.x, b.y));
  }

  /** Give each node the free place nearest its neighbours, then swap places to shorten links. */
  function spread(nodes) {
    const items = new Map(nodes.map((node) => [node.id(), { node }]));
    for (const item of items.values()) {
      item.near = item.node.neighborhood("node").map((other) => items.get(other.id()));
    }
    const places = slots(nodes.length);
    const stretch = (a, b) => ((a.x - b.x) / SLOT.w) ** 2 + ((a.y - b.y) / SLOT.h) ** 2;
    const cost = (item, at) =>
      item?.near.reduce((sum, { place }) => sum + (place ? stretch(at, place) : 0), 0) ?? 0;
    const total = (a, b) => cost(a.item, a) + cost(b.item, b);
    const swap = (a, b) => {
      [a.item, b.item] = [b.item, a.item];
      for (const place of [a, b]) if (place.item) place.item.place = place;
    };
    for (const item of items.values()) {
      const free = places.filter((place) => !place.item);
      item.place = free.reduce((best, next) => (cost(item, next) < cost(item, best) ? next : best));
      item.place.item = item;
    }
    for (let pass = 0; pass < PASSES; pass++) {
      for (const item of items.values()) {
        for (const to of places) {
          const from = item.place;
          if (cost(item, to) >= cost(item, from)) continue;
          const before = total(from, to);
          swap(from, to);
          if (total(from, to) >= before) swap(from, to);
        }
      }
    }
    items.forEach(({ node, place: { x, y } }) => node.position({ x, y }));
  }

  function measure(group) {
    const nodes = group.nodes();
    const xs = nodes.map((node) => node.position("x"));
    const ys = nodes.map((node) => node.position("y"));
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    return { nodes, x, y, w: Math.max(...xs) - x + CELL.w, h: Math.max(...ys) - y + CELL.h };
  }

  /** Put each box at the highest place where it fits, and return the size of the whole. */
  function pack(boxes, width) {
    const step = CELL.w / 2;
    const floor = new Array(Math.ceil(width / step)).fill(0);
    const places = boxes.map((box) => {
      const span = Math.ceil(box.w / step);
      const tops = floor.slice(span - 1).map((_, at) => Math.max(...floor.slice(at, at + span)));
      const y = Math.min(...tops);
      const at = tops.indexOf(y);
      floor.fill(y + box.h, at, at + span);
      return { x: at * step, y };
    });
    return { places, w: width, h: Math.max(...floor) };
  }

  return (cy, { isNarrow }) => {
    const groups = cy.elements().components();
    groups.forEach(isNarrow ? arrangeNarrow : arrange);
    const boxes = groups.map(measure).sort((a, b) => b.h - a.h || b.w - a.w);
    const widest = Math.max(...boxes.map((box) => box.w));
    const zoom = ({ w, h }) => Math.min(cy.width() / w, cy.height() / h, 1);
    const widths = isNarrow
      ? [Math.max(widest, NARROW.columns * CELL.w)]
      : Array.from({ length: 40 }, (_, n) => widest + n * CELL.w);
    const tries = widths.map((width) => pack(boxes, width));
    const [{ places }] = tries.sort((a, b) => zoom(b) - zoom(a) || a.h - b.h);
    boxes.forEach(({ nodes, x, y }, n) => nodes.shift({ x: places[n].x - x, y: places[n].y - y }));
  };
})();
