// How this browser profile names itself to the host.

interface Brands {
  userAgentData?: { brands: { brand: string }[] };
}

export const profileId = (): Promise<string> => idIn(chrome.storage.local, "profile");

/** It outlasts the host and the service worker, and not the browser. */
export const launchId = (): Promise<string> => idIn(chrome.storage.session, "launch");

async function idIn(area: chrome.storage.StorageArea, key: string): Promise<string> {
  const { [key]: known } = await area.get<Record<string, string | undefined>>(key);
  if (known) return known;
  const made = crypto.randomUUID().replaceAll("-", "").slice(0, 12);
  await area.set({ [key]: made });
  return made;
}

export function browserName(): string {
  const brands = (navigator as Brands).userAgentData?.brands.map(({ brand }) => brand);
  if (!brands) return "Firefox";
  // The list also holds "Chromium", and a made-up brand such as "Not A;Brand".
  return brands.find((brand) => !/^Chromium$|Brand/.test(brand)) ?? "Chromium";
}
