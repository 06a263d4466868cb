// The Base UI components that menus and popovers are built on. Import them through `usePrimitives`.
export { Menu } from "@base-ui/react/menu";
export { Tooltip } from "@base-ui/react/tooltip";
