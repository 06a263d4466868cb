// An image file.
import { formatBytes } from "../../design/quantities";
import { Figure } from "../../figures/Figure";
import { MIB, type Source, type ViewProps } from "../contents";
import { Loaded } from "../Loaded";
import { Tools } from "../Tools";
import { readImage } from "./images";

const read = (source: Source) => readImage(source, 64 * MIB);

export const ImageView = ({ source }: ViewProps) => (
  <Loaded input={source} load={read}>
    {({ image, size, notes }) => {
      const facts = [`${image.naturalWidth} × ${image.naturalHeight}`, formatBytes(size), ...notes].join(" · ");
      return (
        <div className="viewer-scroll viewer-image">
          <Tools>
            <span className="hint truncate" title={facts}>
              {facts}
            </span>
          </Tools>
          <Figure src={image.src} figure={{ path: source.path }} />
        </div>
      );
    }}
  </Loaded>
);
