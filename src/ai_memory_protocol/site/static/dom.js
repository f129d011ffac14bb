// Building elements. A string becomes a text node, so a memory's text is never read as markup.
"use strict";

function memoryElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
