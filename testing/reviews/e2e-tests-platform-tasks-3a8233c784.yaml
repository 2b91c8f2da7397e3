# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/tasks.ts
line: 14
title: 'tasks: each answer lands in its own branch, ${order} task first'
sourceHash: dda32fc0b1cd96aa51182c727f5fbcf151fb0ca0c96b6542987a4a5ae0fbf048

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The output by position, the prompts that were asked, and the journal.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: An answer that reaches another branch. It finds this in a real platform.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own sandbox in the lane. Teardown ends its processes, and fails on anything that is left.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
