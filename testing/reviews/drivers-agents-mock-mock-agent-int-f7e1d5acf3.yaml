# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/agents/mock/mock-agent.int.test.ts
line: 114
title: at a gate > a killed agent says no more
sourceHash: 2431e8cf772b227774ea67649557fc4789ec187bab8a4f4fb8de7ad2b51ac440

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: That the turn rejects after the kill, and that no receipt follows the three which the helper has compared by value.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A kill that only releases the gate, so that the agent sends its next message and ends the turn.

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
