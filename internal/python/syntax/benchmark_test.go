package syntax

import (
	"strings"
	"testing"
)

const sampleClass = `
class Block(nn.Module):
    """A residual block.

    Args:
        width: the number of channels.
    """

    def __init__(self, width: int, drop: float = 0.1, *, norm: Optional[nn.Module] = None):
        super().__init__()
        self.norm = norm if norm is not None else nn.LayerNorm(width)
        self.layers = nn.ModuleList([nn.Linear(width, width) for _ in range(2)])

    def forward(self, x, mask=None):
        # The mask has one row for each sample.
        for i, layer in enumerate(self.layers):
            x = x + layer(self.norm(x))[:, :, : x.size(-1)] * 0.5
            if mask is not None and mask.dim() != 2:
                raise ValueError(f"layer {i} got a mask of shape {mask.shape}")
        return x
`

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat(sampleClass, 5)
	for _, c := range []struct {
		name              string
		bodies, newShapes bool
	}{
		{name: "skeleton"},
		{name: "whole", bodies: true},
		{name: "whole with every shape new", bodies: true, newShapes: true},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				for _, f := range parse(b, text).Functions {
					if c.newShapes {
						clear(knownShapes.nodes)
					}
					if c.bodies {
						f.Code()
					}
				}
			}
		})
	}
}
