// Cuts messages into WebSocket frames, and counts the frames in both directions so that none is lost or repeated.
// `server/src/web/frames.rs` describes the protocol.

/** In UTF-16 units. Proxies limit the size of a frame. */
const PIECE_LENGTH = 64 << 10;
const MORE_FOLLOWS = "+";
const LAST_PIECE = ".";

export class Frames {
  /** How many frames have come from the server. */
  received = 0;
  /** How many of ours the server is known to have. */
  confirmed = 0;
  /** Those after them, to be sent again on the next socket. */
  unconfirmed: string[] = [];
  private partial = "";

  /** Returns the message's frames. */
  add(message: string): string[] {
    const frames = [];
    for (let start = 0; start < message.length;) {
      const splitsPair = (message.codePointAt(start + PIECE_LENGTH - 1) ?? 0) > 0xffff;
      const end = start + PIECE_LENGTH + (splitsPair ? 1 : 0);
      frames.push((end < message.length ? MORE_FOLLOWS : LAST_PIECE) + message.slice(start, end));
      start = end;
    }
    this.unconfirmed.push(...frames);
    return frames;
  }

  /** How many frames have been added in all. */
  get added(): number {
    return this.confirmed + this.unconfirmed.length;
  }

  confirm(count: number) {
    this.unconfirmed.splice(0, count - this.confirmed);
    this.confirmed = count;
  }

  /** Returns the message if this frame completes it. */
  receive(frame: string): string | null {
    this.received += 1;
    this.partial += frame.slice(1);
    if (frame.startsWith(MORE_FOLLOWS)) return null;
    const message = this.partial;
    this.partial = "";
    return message;
  }
}

export const isCount = (frame: string) => /^\d/.test(frame);
