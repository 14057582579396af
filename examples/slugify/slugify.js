/** A title as the last part of a URL. */
export function slugify(title) {
  const bare = title.normalize("NFKD").replace(/\p{M}/gu, "");
  const words = bare.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-");
}
