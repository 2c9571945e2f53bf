// Slack messages on standard input, one HTML page on standard output.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(`${process.cwd()}/`);
const { createElement } = require("react");
const { renderToStaticMarkup } = require("react-dom/server");
const { Message } = require("slack-blocks-to-jsx");

const logo = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 36 36"><rect width="36" height="36" rx="6" fill="#1264a3"/>' +
    '<text x="18" y="23" text-anchor="middle" font-family="sans-serif" font-size="16" fill="#fff">[1]</text></svg>',
)}`;
const time = new Date(2027, 0, 2, 9, 30);
const messages = JSON.parse(readFileSync(0, "utf8")).map(({ blocks }) =>
  renderToStaticMarkup(createElement(Message, { blocks, name: "Footnote", logo, time })),
);
const style = readFileSync("node_modules/slack-blocks-to-jsx/dist/style.css", "utf8");
console.log(`<!doctype html><meta charset="utf-8"><style>${style} body{margin:0;padding:12px}</style>${messages.join("<br>")}`);
