// Numbers as they are shown, and a few sums.

const WHOLE = new Intl.NumberFormat("en-US");
const SIGNIFICANT = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

const count = number => WHOLE.format(number);
const share = number => `${(100 * number).toFixed(1)}%`;
const chance = number =>
  number > 0 && number < 0.001 ? number.toExponential(1) : `${Number(number.toPrecision(2))}`;
const plain = number =>
  Math.abs(number) >= 1000 ? count(Math.round(number)) : SIGNIFICANT.format(number);
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const someOf = (shown, total, noun) =>
  (shown < total ? `${count(shown)} of ` : "") + counted(total, noun);
const truth = cell => (cell === "True" ? "yes" : "no");
const FORMATS = { count, share, chance, number: plain, truth, text: String };

const isMissing = cell => cell === "" || cell === undefined || Number.isNaN(cell);
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

function extent(numbers) {
  let [low, high] = [Infinity, -Infinity];
  for (const number of numbers) {
    if (Number.isFinite(number)) [low, high] = [Math.min(low, number), Math.max(high, number)];
  }
  return low <= high ? [low, high] : [0, 0];
}

// All the items, or `most` of them at even steps from the first to the last.
function evenly(items, most) {
  if (items.length <= most) return items;
  return range(most).map(step => items[Math.round((step * (items.length - 1)) / (most - 1))]);
}

// The first place from low to high at which a rising array is above the value.
function firstAbove(array, value, low = 0, high = array.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (array[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}
