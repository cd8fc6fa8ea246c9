const ICON_PATHS = {
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  exclamation: "M12 5v8.5M12 19v.01",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  file: "M12 15V4M7.5 8.5L12 4l4.5 4.5M4 15v5h16v-5",
  lines: "M4 6h16M9 12h11M9 18h7",
  link: "M10 14a4.5 4.5 0 0 0 6.4 0l3-3A4.5 4.5 0 0 0 13 4.6l-1 1M14 10a4.5 4.5 0 0 0-6.4 0l-3 3a4.5 4.5 0 0 0 6.4 6.4l1-1",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  play: "M7 4.5v15l12-7.5z",
  plus: "M12 5v14M5 12h14",
  stop: "M6 6h12v12H6z",
  dots: "M5.5 12h.5M11.75 12h.5M18 12h.5",
};

export type IconName = keyof typeof ICON_PATHS;

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/** The icon is hidden from screen readers, so its parent needs its own accessible name. */
export function createIcon(name: IconName): SVGElement {
  const svg = document.createElementNS(SVG_NAMESPACE, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG_NAMESPACE, "path")).setAttribute("d", ICON_PATHS[name]);
  return svg;
}
