from conformance import log
from diffusers.utils import BaseOutput, is_torch_version
from diffusers.utils.import_utils import is_torch_version as inner

log("releases", is_torch_version(">=", "1.11.0"), is_torch_version("<", "2.0"), inner(">=", "2.1"))
log("output", issubclass(BaseOutput, dict))
