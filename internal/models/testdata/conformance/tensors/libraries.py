import torch
from _show import show
from einops import rearrange, reduce, repeat
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv

images = torch.ones(2, 3, 4, 6, dtype=torch.float64)
show("merge", rearrange(images, "b c h w -> b (h w) c"))
show("split", rearrange(images, "b c h (w p) -> (b p) c h w 1", p=2))
show("ellipsis", rearrange(images, "b ... w -> w ... b"))
show("repeat", repeat(images, "b c h w -> b (c n) h w", n=5))
show("reduce", reduce(images, "b c h w -> b c ()", "mean"))

graph = Data(x=torch.ones(5, 3), edge_index=torch.zeros(2, 4, dtype=torch.int64))
graph.to("cpu")
show("field", graph["edge_index"])
show("convolution", GCNConv(3, 8)(graph.x, graph.edge_index))
