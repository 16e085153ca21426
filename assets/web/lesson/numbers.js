// Reading a number as a student types it, and comparing it with the right one.

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/;
// 1,500 is 1.5 in much of the world, and 1500 in the rest.
const EITHER_WAY = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const IN_THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

/** Phones type digits, signs and marks in the forms of their own language. @param {string} text */
function inAscii(text) {
  // Each of these scripts has its ten digits in a row, from a code that ends in 0 or 6.
  const digits = /[٠-٩۰-۹०-९০-৯]/g;
  return text
    .normalize("NFKC")
    .replace(digits, (digit) => String((digit.charCodeAt(0) % 16) - (digit >= "०" ? 6 : 0)))
    .replace(/[−–—]/g, "-")
    .replace(/[٫。]/g, ".")
    .replace("٪", "%")
    .replace(/(?<=\d)[\s'’](?=\d{3}(\D|$))|\s+(?=%)|(?<=[-%])\s+/g, "")
    .trim()
    .toLowerCase();
}

/**
 * The number as it is logged, or what the student should write instead.
 * @param {string} typed
 * @param {boolean} isInHundredths Whether 85 and 85% both mean 85. Otherwise 85% is 0.85.
 * @param {boolean} [hasDecimalComma] Whether the device's language writes one and a half as 1,5.
 * @returns {{ number: string, problem: string }}
 */
export function readNumber(typed, isInHundredths, hasDecimalComma = false) {
  const text = inAscii(typed);
  const bare = text.replace(/^%|%$/, "");
  const isEitherWay = EITHER_WAY.test(bare);
  if (isEitherWay && !hasDecimalComma) {
    const thousands = bare.replace(",", "");
    const problem = `That comma could mean two things. For decimals, add a 0: ${bare}0. For thousands, write ${thousands}.`;
    return { number: "", problem };
  }
  const isInThousands = IN_THOUSANDS.test(bare) && !isEitherWay;
  const plain = isInThousands ? bare.replaceAll(",", "") : bare.replace(",", ".");
  if (!DECIMAL.test(plain) || !Number.isFinite(Number(plain))) {
    return { number: "", problem: "Write one number, such as 0.25 or 0,25." };
  }
  const value = Number(plain) / (bare === text || isInHundredths ? 1 : 100);
  return { number: String(Number(value.toPrecision(15))), problem: "" };
}

/**
 * The same comparison as `is_within` in gdvm/lessons/numeric.py, which gives the marks.
 * @param {string} answer
 * @param {string} right As in "0.423 ± 0.021".
 */
export function isWithin(answer, right) {
  const [value, tolerance] = right.split("±").map(Number);
  return Math.abs(Number(answer) - value) <= tolerance * (1 + 1e-9);
}
