# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/agents/acp/client.int.test.ts
line: 61
title: a lenient client still gives up on a cut frame
sourceHash: d01dd5eb109441978caf65cd4f1117a7aae3d56268e6d0e803e51a0bb486111c

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The error of a turn in which the agent writes half a frame and exits.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A lenient client that passes over a cut frame, and reports only an exit or nothing.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox and mock agent, whose processes are ended when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
