// Building elements. A string becomes a text node, so a memory's text is never read as markup.
"use strict";

function memoryElement(tag, properties, ...children) {
  const { dataset = {}, ...rest } = properties;
  const element = Object.assign(document.createElement(tag), rest);
  Object.assign(element.dataset, dataset);
  element.append(...children);
  return element;
}

function memoryButton(properties, ...children) {
  return memoryElement("button", { type: "button", ...properties }, ...children);
}

/** Give an element the colour of a type. */
function memoryColoured(element, colour) {
  element.style.setProperty("--type", colour);
  return element;
}
