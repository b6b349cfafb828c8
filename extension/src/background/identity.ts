// How this browser profile names itself to the host.

interface Brands {
  userAgentData?: { brands: { brand: string }[] };
}

export async function profileId(): Promise<string> {
  const { profile } = await chrome.storage.local.get<{ profile?: string }>("profile");
  if (profile) return profile;
  const made = crypto.randomUUID().replaceAll("-", "").slice(0, 12);
  await chrome.storage.local.set({ profile: made });
  return made;
}

export function browserName(): string {
  const brands = (navigator as Brands).userAgentData?.brands.map(({ brand }) => brand);
  if (!brands) return "Firefox";
  // The list also holds "Chromium", and a made-up brand such as "Not A;Brand".
  return brands.find((brand) => !/^Chromium$|Brand/.test(brand)) ?? "Chromium";
}
