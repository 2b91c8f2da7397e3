# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: examples/consumer/acp-client.spec.ts
line: 3
title: a rejected write is not done
sourceHash: 663703898070baee893d86bf98a526980e1d74ff879f01080844177177f42775

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The stop reason and the agent's text after a refused permission.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A client that allows what the test told it to reject.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox in the lane. Teardown ends its processes, and fails on anything that is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: The test does not look for the file itself. Teardown does, and fails on a hello.txt in the project.
