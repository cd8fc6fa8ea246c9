// The only element factory for HTML. A string child becomes a text node, so no text is ever parsed as HTML.

export type Child = Node | string | false | undefined | readonly Child[];

type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = Partial<Omit<Tags[Tag], "innerHTML" | "outerHTML" | "style">>;

/** `h("p.hint.small", {}, "text")` creates `<p class="hint small">text</p>`. */
export function h<Tag extends keyof Tags>(
  selector: Tag | `${Tag}.${string}`,
  properties: Properties<Tag> = {},
  ...children: Child[]
): Tags[Tag] {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag as Tag), properties);
  element.classList.add(...classes);
  setChildren(element, children);
  return element;
}

/** Replaces the children of `parent`. */
export function setChildren(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...flattenChildren(children));
}

function flattenChildren(child: Child): (Node | string)[] {
  if (!child) return [];
  return typeof child === "string" || child instanceof Node ? [child] : child.flatMap(flattenChildren);
}

export function getElement(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`element #${id} not found`);
  return element;
}
