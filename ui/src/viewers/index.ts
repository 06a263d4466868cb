// What the rest of the window uses of the viewers.
export { Thumbnail } from "./Thumbnail";
export { Viewer } from "./Viewer";
