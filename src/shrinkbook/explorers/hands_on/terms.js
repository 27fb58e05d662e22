// Split a query into terms as `split_terms` does in applications/text/terms.py.
// A browser test holds the two equal.

const SHORT_ENDING = /(?<=[\p{L}\p{N}_])['’][sdmtSDMT](?![\p{L}\p{N}_])/gu;
const WORD = /(?<![\p{L}\p{N}_])[a-z](?:\+\+|[+#](?![\p{L}\p{N}_]))|[^ +#]+/gu;
const INVISIBLE = /(?!\u200b|\ufeff)[\p{Cf}\p{Variation_Selector}]/u;
const SCRIPTS = `Han Hiragana Katakana Hangul Bopomofo Yi Tangut Nushu Khitan_Small_Script Thai
  Lao Khmer Myanmar Tai_Le New_Tai_Lue Tai_Tham Tai_Viet Ahom Javanese Balinese Buginese`;
const LETTERS = "ー〆〱-〵〼ꧏ" + SCRIPTS.replace(/(\w+)\s*/g, "\\p{sc=$1}");
// Digits are left whole, and so are the loose ends of Korean syllables.
const UNSPACED = new RegExp(`^(?![\\p{Nd}\u1160-\u11ff\ud7b0-\ud7ff])[${LETTERS}]`, "u");

/** Python's casefold, which JavaScript lacks. */
function fold(character) {
  if (character === "ı") return character;
  const upper = character.toLowerCase().toUpperCase();
  return /\p{sc=Cherokee}/u.test(upper) ? upper : upper.toLowerCase();
}

function spell(character) {
  if (INVISIBLE.test(character)) return "";
  if (!/[\p{L}\p{N}\p{M}_+#]/u.test(character)) return " ";
  const parts = [...character.normalize("NFKD")].map(fold);
  return parts.join("") === character ? character : [...parts.join("")].map(spell).join("");
}

/** Where a script has no spaces, the terms are each character and each pair. */
function charactersAndPairs(word) {
  const runs = [];
  for (const character of word.match(/.\p{M}*/gu)) {
    const unspaced = UNSPACED.test(character);
    if (runs.at(-1)?.unspaced !== unspaced) runs.push({ unspaced, run: [] });
    runs.at(-1).run.push(character);
  }
  return runs.flatMap(({ unspaced, run }) =>
    unspaced ? [...run, ...run.slice(1).map((next, i) => run[i] + next)] : [run.join("")],
  );
}

function splitTerms(text) {
  const plain = [...text.replace(SHORT_ENDING, "")].map(spell).join("");
  const words = plain.replaceAll("i\u0307", "i").normalize("NFC").match(WORD) ?? [];
  return words.flatMap(charactersAndPairs);
}
