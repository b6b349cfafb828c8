/** Only Firefox's content scripts have this way into the page's own objects. For quirks that cannot be probed. */
export const IN_FIREFOX = "wrappedJSObject" in window;
