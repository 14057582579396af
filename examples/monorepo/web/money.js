/** Whole cents as text: 1205 is "12.05". */
export function money(cents) {
  return `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;
}
