"""An ENIGMA model as one file: boosted trees in LightGBM's text form, and their features."""

import json
import re
from hashlib import blake2b
from typing import NamedTuple

from .. import stored

KIND, VERSION = "enigma-model", 1
MAX_BYTES = 256 * 2**20

# In the fork's notation: statistics and hashed walks of the clause, and the same of the goal.
NAMED = "C(l,x,s,r,v[b=1024],h,c,d):G"
ANONYMOUS = "C(l,x,s,r,v[b=1024],h,c,d,a):G"  # a symbol is known only by its kind and arity


class Model(NamedTuple):
    features: str
    trees: str

    @property
    def checksum(self) -> str:
        return blake2b(json.dumps(self).encode(), digest_size=16).hexdigest()

    def save(self, path: str) -> None:
        content = stored.header(KIND, VERSION) | {"checksum": self.checksum} | self._asdict()
        stored.replace(path, json.dumps(content).encode())

    def files(self) -> dict[str, str]:
        """The folder that the fork reads."""
        return {"model.lgb": self.trees, "enigma.map": f'features("{self.features}").\n'}


def installed(memory: str) -> str:
    """The model that views use. It lies beside the proof memory, and is as private."""
    return f"{memory}.enigma"


def load(path: str) -> Model:
    try:
        with open(path, "rb") as file:
            content = stored.parse_json(file.read(MAX_BYTES))
        stored.require(content, KIND, VERSION, path)
        model = Model(str(content["features"]), str(content["trees"]))
        if model.checksum != content["checksum"]:
            raise ValueError("its checksum is wrong")
        if not re.fullmatch(r"[\w(),:;=\[\]]+", model.features):
            raise ValueError("its features are not the fork's")
    except OSError as error:
        raise stored.BadFile(f"cannot read the ENIGMA model {path}: {error.strerror}") from None
    except (ValueError, LookupError, RecursionError) as error:
        raise stored.BadFile(f"the ENIGMA model {path} is damaged: {error}") from None
    return model
