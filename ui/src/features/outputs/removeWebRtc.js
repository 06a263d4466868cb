// Removes WebRTC, which a content security policy does not govern. The shell runs this first in every frame.
for (const name of Object.getOwnPropertyNames(globalThis)) {
  if (/^(?:webkit)?RTC/.test(name)) Reflect.deleteProperty(globalThis, name);
}
