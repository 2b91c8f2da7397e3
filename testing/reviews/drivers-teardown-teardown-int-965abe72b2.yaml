# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/teardown/teardown.int.test.ts
line: 123
title: a file that Windows will not remove is a doubt, and any other error is not
sourceHash: ac039e1f083b2da20f20ed98f13d851e0a638f84f48de4901198e374cd45f40b

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: What clearSandbox gives when removing the folder fails with EBUSY, and with EIO.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A teardown that ignores a locked file, or takes every error for one.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: The test has its own sandbox. Each mocked failure holds for one call, and the marker is removed so that the sandbox is cleared.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: 'It was weak: it called only the function that classifies the error, so teardown could have stopped using it.'
