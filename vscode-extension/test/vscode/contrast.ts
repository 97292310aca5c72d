// The contrast ratio of the Web Content Accessibility Guidelines, which ask for 4.5 in text.

function luminance(rgb: string): number {
  const [red = 0, green = 0, blue = 0] = (rgb.match(/\d+/g) ?? [])
    .map((channel) => Number(channel) / 255)
    .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Of two colours in the form `rgb(0, 92, 197)`. */
export function contrast(one: string, other: string): number {
  const levels = [one, other].map((colour) => luminance(colour) + 0.05);
  return Math.max(...levels) / Math.min(...levels);
}
