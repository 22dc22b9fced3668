from argparse import *

from fire import Fire as CLI
