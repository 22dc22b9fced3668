/** Keeps text from becoming a link: notifications turn `[label](command:...)` into one that runs the command. */
export function plain(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
