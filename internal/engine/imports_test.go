package engine_test

import (
	"strings"
	"testing"

	"gradvet/internal/engine/enginetest"
)

func TestALateImportCostsNoCallItsShare(t *testing.T) {
	result := enginetest.Analyze(t, enginetest.Project(`import torch, plugins
class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(plugins.width(), 2)
`+strings.Repeat("        plugins.width()\n", 1000)+`
    def forward(self, x):
        x += self.layer(x.view(-1, 2))
        return x
-- plugins/__init__.py --
def width():
    return 2
`+strings.Repeat("width()\n", 5000)))
	if text := enginetest.Text(result); !strings.Contains(text, "inplace-on-saved") {
		t.Errorf("the constructor was abandoned:\n%s", text)
	}
}
