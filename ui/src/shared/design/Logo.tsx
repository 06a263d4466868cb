// Assay's logo.
import mark from "../../../../icons/icon.svg";

export const Logo = ({ size }: { size: number }) => <img src={mark} alt="" width={size} height={size} />;
