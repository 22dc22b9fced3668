// Parses and flattens in one call, as a cgo call for each node costs more than the parse.
// The runtime and the grammar are linked in by github.com/smacker/go-tree-sitter/python.
#include "shim.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// The part of tree-sitter's public API that is used here.
typedef struct TSLanguage TSLanguage;
typedef struct TSParser TSParser;
typedef struct TSTree TSTree;
typedef struct {
	uint32_t context[4];
	const void *id;
	const TSTree *tree;
} TSNode;
typedef struct {
	const void *tree, *id;
	uint32_t context[3];
} TSTreeCursor;

const TSLanguage *tree_sitter_python(void);
uint32_t ts_language_symbol_count(const TSLanguage *);
const char *ts_language_symbol_name(const TSLanguage *, uint16_t);
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
TSParser *ts_parser_new(void);
bool ts_parser_set_language(TSParser *, const TSLanguage *);
void ts_parser_set_timeout_micros(TSParser *, uint64_t);
TSTree *ts_parser_parse_string(TSParser *, const TSTree *, const char *, uint32_t);
void ts_parser_delete(TSParser *);
TSNode ts_tree_root_node(const TSTree *);
bool ts_node_has_error(TSNode);
bool ts_node_is_named(TSNode);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint32_t ts_node_descendant_count(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

// All that tree-sitter allocates lives in an arena that lasts for one call of shim_parse.
enum { GRAIN = 16, SIZE_CLASSES = 64, CHUNK_BYTES = 64 << 10 };

// A header precedes each chunk and each block.
typedef union header {
	struct {
		union header *next;
		size_t grains;
	};
	char alignment[GRAIN];
} header;

typedef struct {
	header *chunks, *unused;
	size_t unused_grains;
	// The scanner frees and allocates on every token, so small blocks are used again.
	header *freed[SIZE_CLASSES];
} arena;

static _Thread_local arena *current;

static void *must(void *memory) {
	if (!memory) abort();
	return memory;
}

static void *arena_malloc(size_t size) {
	arena *a = current;
	size_t grains = (size + GRAIN - 1) / GRAIN;
	if (grains < SIZE_CLASSES && a->freed[grains]) {
		header *block = a->freed[grains];
		a->freed[grains] = block->next;
		return block + 1;
	}
	if (a->unused_grains < grains + 1) {
		a->unused_grains = grains < CHUNK_BYTES / GRAIN ? CHUNK_BYTES / GRAIN : grains + 1;
		header *chunk = must(malloc((a->unused_grains + 1) * GRAIN));
		chunk->next = a->chunks;
		a->chunks = chunk;
		a->unused = chunk + 1;
	}
	header *block = a->unused;
	a->unused += grains + 1;
	a->unused_grains -= grains + 1;
	block->grains = grains;
	return block + 1;
}

static void arena_free(void *memory) {
	if (!memory) return;
	header *block = (header *)memory - 1;
	if (block->grains >= SIZE_CLASSES) return;
	block->next = current->freed[block->grains];
	current->freed[block->grains] = block;
}

static void *arena_calloc(size_t count, size_t size) {
	return memset(arena_malloc(count * size), 0, count * size);
}

static void *arena_realloc(void *memory, size_t size) {
	if (!memory) return arena_malloc(size);
	size_t held = ((header *)memory - 1)->grains * GRAIN;
	if (size <= held) return memory;
	void *larger = memcpy(arena_malloc(size), memory, held);
	arena_free(memory);
	return larger;
}

void shim_init(void) { ts_set_allocator(arena_malloc, arena_calloc, arena_realloc, arena_free); }

uint32_t shim_symbol_count(void) { return ts_language_symbol_count(tree_sitter_python()); }

const char *shim_symbol_name(uint16_t symbol) { return ts_language_symbol_name(tree_sitter_python(), symbol); }

// While a node is open, its size holds the index of its parent.
static shim_result flatten(TSNode root) {
	shim_node *nodes = must(malloc(ts_node_descendant_count(root) * sizeof(shim_node)));
	int32_t count = 0, open = -1;
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	for (;;) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		if (ts_node_is_named(node)) {
			nodes[count] = (shim_node){ts_node_start_byte(node), ts_node_end_byte(node), 1, ts_node_symbol(node)};
			count++;
			if (ts_tree_cursor_goto_first_child(&cursor)) {
				nodes[count - 1].size = open;
				open = count - 1;
				continue;
			}
		}
		while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
			if (!ts_tree_cursor_goto_parent(&cursor)) return (shim_result){nodes, count, SHIM_OK};
			int32_t parent = nodes[open].size;
			nodes[open].size = count - open;
			open = parent;
		}
	}
}

shim_result shim_parse(const char *text, uint32_t length, uint64_t timeout_micros) {
	arena memory = {0};
	current = &memory;
	TSParser *parser = ts_parser_new();
	if (!ts_parser_set_language(parser, tree_sitter_python())) abort();
	ts_parser_set_timeout_micros(parser, timeout_micros);
	TSTree *tree = ts_parser_parse_string(parser, NULL, text, length);

	shim_result result = {NULL, 0, SHIM_TIMEOUT};
	if (tree) {
		TSNode root = ts_tree_root_node(tree);
		result.status = SHIM_SYNTAX_ERROR;
		if (!ts_node_has_error(root)) result = flatten(root);
	}

	// The scanner takes its own state from libc, so the parser is deleted; the tree goes with the arena.
	ts_parser_delete(parser);
	while (memory.chunks) {
		header *chunk = memory.chunks;
		memory.chunks = chunk->next;
		free(chunk);
	}
	current = NULL;
	return result;
}
