// An estimate of a text's length in tokens that errs on the high side, in any script.

const VOWELS = new Set([..."aeiouyAEIOUY"].map((letter) => letter.charCodeAt(0)));

export function tokensIn(text: string): number {
  let tokens = 0;
  let capitalised = false;
  let [letters, consonants, digits, previous] = [0, 0, 0, 32];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const upper = code >= 65 && code <= 90;
    if (upper || (code >= 97 && code <= 122)) {
      if (upper && previous >= 97) letters = 0;
      consonants = VOWELS.has(code) ? 0 : consonants + 1;
      if (!letters) capitalised = upper;
      tokens += letters ? costOfLetter(letters, upper, capitalised) + (consonants > 2 ? 0.5 : 0) : 1.05;
      letters++;
      digits = 0;
    } else if (code >= 48 && code <= 57) {
      if (digits++ % 3 === 0) tokens += previous === 32 ? 2 : 1;
      letters = consonants = 0;
    } else {
      tokens += code === 32 ? (previous === 32 && at ? 0.25 : 0) : code < 128 ? 1 : costBeyondAscii(code);
      letters = consonants = digits = 0;
    }
    previous = code;
  }
  return tokens;
}

/** Common words are one token each. Long ones, names and capitals are not. */
function costOfLetter(place: number, upper: boolean, capitalised: boolean): number {
  if (upper || place > 9) return 0.55;
  if (capitalised) return place > 1 && place < 6 ? 0.35 : 0.1;
  return place > 4 ? 0.2 : 0;
}

function costBeyondAscii(code: number): number {
  if (code >= 0x370 && code < 0x700) return 0.5; // Greek to Arabic
  if (code >= 0x900 && code < 0xe80) return 0.8; // Indic scripts and Thai
  if (code < 0x250 || (code >= 0x1e00 && code < 0x2070) || (code >= 0x3000 && code < 0x3100)) return 1;
  if ((code >= 0x4e00 && code < 0xa000) || (code >= 0xac00 && code < 0xd7a4)) return 1.5; // Han and Hangul
  return code >= 0xd800 && code < 0xe000 ? 1.6 : 2.5;
}
