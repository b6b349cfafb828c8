// All that runs on a page which the assistant is not using: "show password" turns a password field into a text
// field, and only someone who saw it happen can tell afterwards.

interface Watch {
  document: Document;
  observer: MutationObserver;
  formerPasswords: WeakSet<Node>;
}

// The watcher and the page engine are two scripts in one isolated world.
const world = globalThis as { tabhandPasswords?: Watch };

export function watchPasswords(): void {
  if (world.tabhandPasswords?.document === document) return;
  world.tabhandPasswords = { document, observer: new MutationObserver(remember), formerPasswords: new WeakSet() };
  watchPasswordsIn(document);
  // An observer does not see into shadow roots, but a field there gets the focus before anything is typed in it.
  const watchFocused = (event: Event) => {
    const [field] = event.composedPath();
    if (field instanceof Node && field !== event.target) watchPasswordsIn(field.getRootNode());
  };
  addEventListener("focusin", watchFocused, true);
}

export function watchPasswordsIn(root: Node): void {
  world.tabhandPasswords?.observer.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
}

export function wasPassword(field: Element): boolean {
  remember(world.tabhandPasswords?.observer.takeRecords() ?? []);
  return world.tabhandPasswords?.formerPasswords.has(field) ?? false;
}

function remember(records: MutationRecord[]): void {
  for (const { target, oldValue } of records) {
    if (oldValue?.toLowerCase() === "password") world.tabhandPasswords?.formerPasswords.add(target);
  }
}
