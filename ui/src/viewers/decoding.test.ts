// Text reads the same however it was saved or packed.
import { expect, test } from "vitest";
import { decodeText, gunzip } from "./decoding";

const pack = async (text: string) =>
  new Uint8Array(
    await new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer(),
  );

test.each([
  [[0xef, 0xbb, 0xbf, 0x3e, 0xc2, 0xb5, 13, 10]],
  [[0xff, 0xfe, 0x3e, 0, 0xb5, 0, 10, 0]],
  [[0, 0x3e, 0, 0xb5, 0, 10]],
  [[0x3e, 0xb5, 13]],
])("%j", (bytes) => expect(decodeText(new Uint8Array(bytes))).toBe(">µ\n"));

test("unpacking stops at the limit, and damage is named", async () => {
  const packed = await pack("A".repeat(1_000_000));
  expect(await gunzip(packed, 1_000_000)).toMatchObject({ isCut: false });
  expect(await gunzip(packed, 3)).toEqual({ bytes: new Uint8Array([65, 65, 65]), isCut: true });
  await expect(gunzip(packed.slice(0, 8), 100)).rejects.toThrow("damaged");
});
