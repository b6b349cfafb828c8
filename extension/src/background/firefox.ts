/** For quirks that cannot be probed. Only Firefox has this function. */
export const IN_FIREFOX = "getBrowserInfo" in chrome.runtime;
