/** Why a command can't go on, in words for its user. It is shown without a stack. */
export class CommandError extends Error {}
