// An image file.
import { Figure } from "@/features/outputs/figures/Figure";
import { tabStopIfScrolling } from "@/shared/design/overflow";
import { formatBytes } from "@/shared/design/quantities";
import { isCurrent, MIB, type Source, type ViewProps } from "../contents";
import { Loaded } from "../Loaded";
import { ViewerTools } from "../ViewerTools";
import { readImage } from "./images";

const read = async (source: Source) => ({ ...(await readImage(source, 64 * MIB)), current: await isCurrent(source) });

export const ImageView = ({ source }: ViewProps) => (
  <Loaded input={source} load={read}>
    {({ image, size, notes, current }) => {
      const facts = [`${image.naturalWidth} × ${image.naturalHeight}`, formatBytes(size), ...notes].join(" · ");
      return (
        <div ref={tabStopIfScrolling()} className="viewer-scroll viewer-image">
          <ViewerTools>
            <span className="hint truncate" title={facts}>
              {facts}
            </span>
          </ViewerTools>
          {/* A figure's tools act on the file as it is, which is not what an older version shows. */}
          {current ? (
            <Figure src={image.src} figure={{ path: source.path }} />
          ) : (
            <img className="figure" src={image.src} alt={source.path} />
          )}
        </div>
      );
    }}
  </Loaded>
);
