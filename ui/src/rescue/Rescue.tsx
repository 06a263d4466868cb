// Offers the last backup after a damaged store was set aside.
export function Rescue() {
  return null;
}
