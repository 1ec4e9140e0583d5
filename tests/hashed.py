"""The stand-in that wrote tests/data/format-1. Never change it.

Its votes are a hash of the prompt, so any change to a prompt shows in them.
"""

import hashlib
import math
import re

from ehrqa.engines.protocol import Reply


class Hashed:
    def __init__(self, settings):
        pass

    def complete(self, requests):
        return [self.reply("".join(request.prompt), request.choices) for request in requests]

    def reply(self, prompt, choices):
        if choices:
            weights = [1 + byte**4 for byte in hashlib.sha256(prompt.encode()).digest()[:3]]
            return Reply(logprobs=[math.log(weight / sum(weights)) for weight in weights])
        text, cited = re.findall(r"^(?:\([\d-]+\) )?(.*) \|(\d+)\|$", prompt, re.M)[1]
        return Reply(text=f"{text} |{cited},99|")
