"""Caprock's own Vulkan driver, timed through the client that times ANV."""

from pathlib import Path

from . import intel, prefix
from .result import Options, Result
from .runner import Runner
from .spirv import Module


class CaprockDriver:
    name = "caprock-vulkan"

    def __init__(self, target: str, options: Options, manifest: Path) -> None:
        self._options = options
        environment = prefix.environment() | {
            "VK_ICD_FILENAMES": str(manifest.resolve()),
            "VK_LOADER_LAYERS_DISABLE": "~all~",
            "CAPROCK_TARGET": target,
            "CAPROCK_SIMD": str(options.simd or 0),
        }
        self._runner = Runner("vk_runner", environment, f"Caprock {target}")

    def compile(self, module: Module) -> Result:
        job = intel.describe_job(module, self._options.simd, self._options.repeat, capture=False)
        answer = self._runner.run(job, module.data, self._options.timeout_s)
        return Result(self.name, compile_us=answer.best_time_us())
