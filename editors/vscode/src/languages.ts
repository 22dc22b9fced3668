/** Configs and launch scripts decide findings too. */
export const languages = ["python", "yaml", "json", "shellscript"];
