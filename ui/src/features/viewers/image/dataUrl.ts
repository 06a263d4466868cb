// Turns bytes into an address that an image can load.
export const dataUrl = (bytes: Uint8Array<ArrayBuffer>, type: string) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(new Blob([bytes], { type }));
  });
