#include <stdint.h>

// A named node. Nodes are stored in pre-order; size counts a node and its descendants.
typedef struct {
	int32_t start, end, size;
	uint16_t symbol;
} shim_node;

typedef enum { SHIM_OK, SHIM_SYNTAX_ERROR, SHIM_TIMEOUT } shim_status;

// With SHIM_OK, nodes holds count nodes and is the caller's to free.
typedef struct {
	shim_node *nodes;
	uint32_t count;
	shim_status status;
} shim_result;

void shim_init(void);
uint32_t shim_symbol_count(void);
const char *shim_symbol_name(uint16_t symbol);
shim_result shim_parse(const char *text, uint32_t length, uint64_t timeout_micros);
