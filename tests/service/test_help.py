import argparse
import re
import shlex

import pytest
from proofrace.service.commands import COMMANDS, parser_for


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_action_has_an_example_that_parses(command):
    parser = parser_for(command, f"proofrace {command}")
    groups = [each for each in parser._actions if isinstance(each, argparse._SubParsersAction)]
    for each in [parser, *(action for group in groups for action in group.choices.values())]:
        example = re.search(r"^Example: (?:proofrace )?(.*)$", each.format_help(), re.MULTILINE)
        name, *arguments = shlex.split(example[1].rstrip("&"), comments=True)
        assert name == command
        assert parser.parse_args(arguments).run
