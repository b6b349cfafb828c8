// What a paste or a drop carries. Firefox hides from the page whatever an extension puts there in its own name.

/** Calls on the result are made in the page's name. */
function asPage(data: DataTransfer): DataTransfer {
  return (data as { wrappedJSObject?: DataTransfer }).wrappedJSObject ?? data;
}

export function holding(files: File[]): DataTransfer {
  const data = new DataTransfer();
  for (const file of files) asPage(data).items.add(file);
  return data;
}

export function pasteOf(text: string): ClipboardEvent {
  const init = { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true };
  const paste = new ClipboardEvent("paste", init);
  // Firefox's event makes its own.
  if (paste.clipboardData) asPage(paste.clipboardData).setData("text/plain", text);
  return paste;
}
