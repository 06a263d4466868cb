// What the user is told when a cell changes elsewhere while they type in it.
export const strings = {
  chooseFirst: (number: number) =>
    `Cell ${number} was changed elsewhere while you typed in it. Choose which version to keep first.`,
  deletedElsewhere: "The cell that you typed in was deleted elsewhere. Your text is in the field below the notebook.",
};
