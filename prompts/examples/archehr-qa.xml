<?xml version='1.0' encoding='UTF-8'?>
<!-- Invented cases: model-written and model-labelled. No clinician reviewed them. They describe no real patient.
     Labels in archehr-qa_key.json: essential (needed to answer), supplementary (helpful context), not-relevant (neither). -->
<annotations>
    <case id="example-1">
        <clinical_specialty>Cardiology</clinical_specialty>
        <patient_narrative>I went in because I could not breathe lying down and my legs were like tree trunks. They got a lot of water off me and I feel better. Now I see that the diltiazem I have taken for years is missing from my list. Why did they take it away when it kept my pulse steady?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="211">Why did they take it away when it kept my pulse steady?</phrase>
        </patient_question>
        <clinician_question>Why was diltiazem discontinued, and what replaced it?</clinician_question>
        <note_excerpt>
Brief Hospital Course:
74F with permanent AF, HTN and T2DM who presented with 2 weeks of orthopnea and a 7 kg weight gain.

# Acute heart failure:
BNP was 1840 and CXR showed pulmonary edema with small bilateral effusions. TTE on ___ revealed a newly depressed LVEF of 28% with global hypokinesis. She was diuresed with furosemide 80 mg IV BID to a dry weight of 68.2 kg, then changed to torsemide 20 mg daily. Coronary angiography showed no obstructive disease.

# Atrial fibrillation:
Rates were 80-100 on arrival on her home diltiazem ER 240 mg. Non-dihydropyridine calcium channel blockers weaken contraction and can worsen HFrEF, so this was permanently stopped. Once euvolemic she was started on metoprolol succinate, titrated to 100 mg daily for both rate control and cardiomyopathy. Telemetry thereafter showed rates in the 70s without pauses. Apixaban 5 mg BID was continued for CHA2DS2-VASc of 5.

# T2DM:
Metformin was discontinued on admission and replaced with sliding scale insulin while in house. A1c 7.4%. Empagliflozin 10 mg was added at discharge and metformin resumed.

TRANSITIONAL ISSUES:
[ ] BMP in 1 week.
[ ] Repeat TTE after 3 months of medical therapy to determine need for ICD.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="22">Brief Hospital Course:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="23" length="99">74F with permanent AF, HTN and T2DM who presented with 2 weeks of orthopnea and a 7 kg weight gain.</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="0" length="22"># Acute heart failure:</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="23" length="75">BNP was 1840 and CXR showed pulmonary edema with small bilateral effusions.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="99" length="74">TTE on ___ revealed a newly depressed LVEF of 28% with global hypokinesis.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="174" length="112">She was diuresed with furosemide 80 mg IV BID to a dry weight of 68.2 kg, then changed to torsemide 20 mg daily.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="287" length="51">Coronary angiography showed no obstructive disease.</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="0" length="22"># Atrial fibrillation:</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="23" length="61">Rates were 80-100 on arrival on her home diltiazem ER 240 mg.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="85" length="118">Non-dihydropyridine calcium channel blockers weaken contraction and can worsen HFrEF, so this was permanently stopped.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="204" length="122">Once euvolemic she was started on metoprolol succinate, titrated to 100 mg daily for both rate control and cardiomyopathy.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="327" length="60">Telemetry thereafter showed rates in the 70s without pauses.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="388" length="54">Apixaban 5 mg BID was continued for CHA2DS2-VASc of 5.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="0" length="7"># T2DM:</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="8" length="95">Metformin was discontinued on admission and replaced with sliding scale insulin while in house.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="104" length="9">A1c 7.4%.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="114" length="65">Empagliflozin 10 mg was added at discharge and metformin resumed.</sentence>
            <sentence id="18" paragraph_id="4" start_char_index="0" length="20">TRANSITIONAL ISSUES:</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="21" length="18">[ ] BMP in 1 week.</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="40" length="75">[ ] Repeat TTE after 3 months of medical therapy to determine need for ICD.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-2">
        <clinical_specialty>Critical care</clinical_specialty>
        <patient_narrative>My husband has been in intensive care for weeks with pneumonia. They cut a hole in his neck for the breathing machine and I signed the paper without really taking it in. Why did he need that? Will he have it forever?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="170">Why did he need that?</phrase>
            <phrase id="1" start_char_index="192">Will he have it forever?</phrase>
        </patient_question>
        <clinician_question>Why was a tracheostomy performed, and is it expected to be permanent?</clinician_question>
        <note_excerpt>
61M with obesity and OSA admitted to the MICU on [**Date**] with influenza A and superimposed MRSA pneumonia. He was intubated on arrival and met criteria for severe ARDS, requiring paralysis and three proning sessions. He completed oseltamivir and 14 days of linezolid. Norepinephrine was given through a right neck central line and was off by day 5. Triglycerides rose to 690 on propofol, which was exchanged for dexmedetomidine.

Gas exchange improved over the second week. He was extubated on day 12 but tired within 18 hours, was unable to clear secretions, and was reintubated. Neurology found diffuse weakness, including of the respiratory muscles, consistent with critical illness myopathy. Daily breathing trials over the next four days all failed within 30 minutes. As a slow wean was anticipated, percutaneous tracheostomy was done at the bedside on day 17. This would spare the vocal cords further injury and allow sedation to be lifted. His wife provided consent. A PEG was placed the same day and feeds were advanced to goal. He now tolerates 10 hours a day off the ventilator, and decannulation is expected in the coming weeks to months as strength returns. He can use a speaking valve for short periods.

Ultrasound for left arm swelling showed a superficial cephalic vein thrombosis, which was treated with warm packs. Hemoglobin drifted to 6.8 without evidence of bleeding and he received 1 unit PRBC. Glucose was managed with NPH and regular insulin. He remained full code. He is transferred to [**Hospital**] for long-term acute care.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="109">61M with obesity and OSA admitted to the MICU on [**Date**] with influenza A and superimposed MRSA pneumonia.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="110" length="109">He was intubated on arrival and met criteria for severe ARDS, requiring paralysis and three proning sessions.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="220" length="50">He completed oseltamivir and 14 days of linezolid.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="271" length="80">Norepinephrine was given through a right neck central line and was off by day 5.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="352" length="79">Triglycerides rose to 690 on propofol, which was exchanged for dexmedetomidine.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="0" length="43">Gas exchange improved over the second week.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="44" length="106">He was extubated on day 12 but tired within 18 hours, was unable to clear secretions, and was reintubated.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="151" length="114">Neurology found diffuse weakness, including of the respiratory muscles, consistent with critical illness myopathy.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="266" length="76">Daily breathing trials over the next four days all failed within 30 minutes.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="343" length="92">As a slow wean was anticipated, percutaneous tracheostomy was done at the bedside on day 17.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="436" length="80">This would spare the vocal cords further injury and allow sedation to be lifted.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="517" length="26">His wife provided consent.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="544" length="62">A PEG was placed the same day and feeds were advanced to goal.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="607" length="132">He now tolerates 10 hours a day off the ventilator, and decannulation is expected in the coming weeks to months as strength returns.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="740" length="46">He can use a speaking valve for short periods.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="0" length="114">Ultrasound for left arm swelling showed a superficial cephalic vein thrombosis, which was treated with warm packs.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="115" length="83">Hemoglobin drifted to 6.8 without evidence of bleeding and he received 1 unit PRBC.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="199" length="49">Glucose was managed with NPH and regular insulin.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="249" length="22">He remained full code.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="272" length="61">He is transferred to [**Hospital**] for long-term acute care.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-3">
        <clinical_specialty>General surgery</clinical_specialty>
        <patient_narrative>I was told my gallbladder would come out through tiny holes and I would be home that night. I woke up with a six inch cut and a drain. What happened in there?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="135">What happened in there?</phrase>
        </patient_question>
        <clinician_question>Why was the laparoscopic cholecystectomy converted to an open procedure?</clinician_question>
        <note_excerpt>
Pt is a 52 y/o F w/ 5d RUQ pain, WBC 16, US w/ stones and wall thickening. Made NPO, started on CTX/flagyl. Taken to OR ___ for planned lap chole. Intraop, GB found to be gangrenous w/ dense adhesions to duodenum and omentum. Tissue friable, oozing obscured the view. Cystic duct and artery could not be safely identified. Dome-down dissection attempted x40 min w/o progress. Converted to open via R subcostal incision to avoid injury to the CBD. JP left in the fossa to monitor for bile leak. Pt tolerated the procedure well, extubated, to PACU then floor.

Neuro: Dilaudid PCA, converted to PO oxycodone and APAP on POD2 w/ good effect.
Pulm: 2L NC overnight for atelectasis, weaned w/ IS.
GI: Clears POD1, regular diet POD3 after flatus.
GU: Foley out POD1, voided w/o difficulty.
ID: Afebrile, abx stopped POD4.

Home POD4 w/ VNA. Incision c/d/i, staples to come out in clinic in 10-14d.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="74">Pt is a 52 y/o F w/ 5d RUQ pain, WBC 16, US w/ stones and wall thickening.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="75" length="32">Made NPO, started on CTX/flagyl.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="108" length="38">Taken to OR ___ for planned lap chole.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="147" length="78">Intraop, GB found to be gangrenous w/ dense adhesions to duodenum and omentum.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="226" length="41">Tissue friable, oozing obscured the view.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="268" length="54">Cystic duct and artery could not be safely identified.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="323" length="52">Dome-down dissection attempted x40 min w/o progress.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="376" length="70">Converted to open via R subcostal incision to avoid injury to the CBD.</sentence>
            <sentence id="9" paragraph_id="0" start_char_index="447" length="46">JP left in the fossa to monitor for bile leak.</sentence>
            <sentence id="10" paragraph_id="0" start_char_index="494" length="63">Pt tolerated the procedure well, extubated, to PACU then floor.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="0" length="79">Neuro: Dilaudid PCA, converted to PO oxycodone and APAP on POD2 w/ good effect.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="80" length="52">Pulm: 2L NC overnight for atelectasis, weaned w/ IS.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="133" length="48">GI: Clears POD1, regular diet POD3 after flatus.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="182" length="42">GU: Foley out POD1, voided w/o difficulty.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="225" length="31">ID: Afebrile, abx stopped POD4.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="0" length="17">Home POD4 w/ VNA.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="18" length="56">Incision c/d/i, staples to come out in clinic in 10-14d.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-4">
        <clinical_specialty>Obstetrics</clinical_specialty>
        <patient_narrative>I had my baby six weeks early because the doctors said we could not wait. I only had a headache and some pain under my ribs, and she was doing fine on the monitor. I keep wondering if she could have stayed in longer. Why did I have to deliver so soon, and could it happen with my next baby?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="217">Why did I have to deliver so soon, and could it happen with my next baby?</phrase>
        </patient_question>
        <clinician_question>Why was preterm delivery necessary, and what is the risk in future pregnancies?</clinician_question>
        <note_excerpt>
29 y/o G1P0 at 34w1d presented to triage with headache and epigastric pain. BPs were 168/112 and 172/110, with urine P:C 1.4. Platelets fell from 104 to 68 over six hours with AST 240 and LDH 890, consistent with preeclampsia with HELLP syndrome. Repeat labs two hours later were worse again. She received IV labetalol and magnesium sulfate for seizure prophylaxis. Fetal tracing was category I. MFM advised against expectant management given the risk of maternal stroke, liver hemorrhage and abruption, with delivery the only definitive treatment. One dose of betamethasone was given, but it was not safe to wait for the second. She underwent primary low transverse cesarean for breech presentation under general anesthesia, QBL 750 mL. A liveborn female weighing 2080 g, Apgars 7 and 8, was taken to the NICU.

Labs nadired on POD1 and were nearly normal by POD4. Nifedipine XL 60 mg was started for persistent postpartum hypertension. She is Rh negative and received RhoGAM, as the baby is Rh positive. She is pumping and was seen by lactation. Social work met with her for support around the preterm birth. She plans an IUD at her postpartum visit.

She was counseled that roughly one in four women has preeclampsia again after such an episode, while recurrent HELLP is less common. Low-dose aspirin from 12 weeks and early MFM care are recommended for any subsequent gestation. She went home on POD5 with a BP cuff and a nurse visit in 3 days.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="75">29 y/o G1P0 at 34w1d presented to triage with headache and epigastric pain.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="76" length="49">BPs were 168/112 and 172/110, with urine P:C 1.4.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="126" length="120">Platelets fell from 104 to 68 over six hours with AST 240 and LDH 890, consistent with preeclampsia with HELLP syndrome.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="247" length="45">Repeat labs two hours later were worse again.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="293" length="72">She received IV labetalol and magnesium sulfate for seizure prophylaxis.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="366" length="29">Fetal tracing was category I.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="396" length="152">MFM advised against expectant management given the risk of maternal stroke, liver hemorrhage and abruption, with delivery the only definitive treatment.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="549" length="80">One dose of betamethasone was given, but it was not safe to wait for the second.</sentence>
            <sentence id="9" paragraph_id="0" start_char_index="630" length="107">She underwent primary low transverse cesarean for breech presentation under general anesthesia, QBL 750 mL.</sentence>
            <sentence id="10" paragraph_id="0" start_char_index="738" length="73">A liveborn female weighing 2080 g, Apgars 7 and 8, was taken to the NICU.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="0" length="52">Labs nadired on POD1 and were nearly normal by POD4.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="53" length="71">Nifedipine XL 60 mg was started for persistent postpartum hypertension.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="125" length="67">She is Rh negative and received RhoGAM, as the baby is Rh positive.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="193" length="41">She is pumping and was seen by lactation.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="235" length="62">Social work met with her for support around the preterm birth.</sentence>
            <sentence id="16" paragraph_id="1" start_char_index="298" length="41">She plans an IUD at her postpartum visit.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="0" length="132">She was counseled that roughly one in four women has preeclampsia again after such an episode, while recurrent HELLP is less common.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="133" length="95">Low-dose aspirin from 12 weeks and early MFM care are recommended for any subsequent gestation.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="229" length="65">She went home on POD5 with a BP cuff and a nurse visit in 3 days.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-5">
        <clinical_specialty>Pediatrics</clinical_specialty>
        <patient_narrative>Our three-year-old had a fever for a week and got an infusion in the hospital. They sent him home on aspirin, but the bottle says never to give it to children. Is it really right for him to take it, and for how long?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="160">Is it really right for him to take it, and for how long?</phrase>
        </patient_question>
        <clinician_question>Why was he prescribed aspirin, and how long should he take it?</clinician_question>
        <note_excerpt>
Previously healthy 3-year-old boy admitted with 7 days of fever, red eyes, cracked lips, rash and swollen hands. He had been prescribed amoxicillin by urgent care for presumed strep throat and took it for 3 days without improvement. Respiratory viral panel, throat culture and blood culture were negative.

CV/RHEUM:
He met clinical criteria for Kawasaki disease, which can inflame the coronary arteries. Aneurysms can form over the following weeks and may thrombose. IVIG 2 g/kg was given on hospital day 1 and he defervesced within 20 hours. The infusion was paused once for chills and finished at a slower rate. Echocardiogram showed normal function and coronary Z scores all below 2. ASA was reduced from the anti-inflammatory dose to 40.5 mg daily, which he will continue to prevent clots. It can be stopped at 6 to 8 weeks if repeat imaging remains normal. If any dilation is seen, cardiology will extend the course. Parents were told that the benefit outweighs the small risk of Reye syndrome, but to call at once for influenza or chickenpox exposure. Ibuprofen blocks the antiplatelet effect and should be avoided.

FEN/GI:
He needed maintenance fluids for two days because of mouth pain. ALT was 88 on admission and 51 on recheck. He was drinking well and eating soft foods by discharge.

HEALTH MAINTENANCE:
MMR and varicella vaccines should be deferred for 11 months after IVIG. Hearing screen is due at his next well child visit.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="112">Previously healthy 3-year-old boy admitted with 7 days of fever, red eyes, cracked lips, rash and swollen hands.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="113" length="119">He had been prescribed amoxicillin by urgent care for presumed strep throat and took it for 3 days without improvement.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="233" length="72">Respiratory viral panel, throat culture and blood culture were negative.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="9">CV/RHEUM:</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="10" length="87">He met clinical criteria for Kawasaki disease, which can inflame the coronary arteries.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="98" length="62">Aneurysms can form over the following weeks and may thrombose.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="161" length="75">IVIG 2 g/kg was given on hospital day 1 and he defervesced within 20 hours.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="237" length="70">The infusion was paused once for chills and finished at a slower rate.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="308" length="72">Echocardiogram showed normal function and coronary Z scores all below 2.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="381" length="106">ASA was reduced from the anti-inflammatory dose to 40.5 mg daily, which he will continue to prevent clots.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="488" length="67">It can be stopped at 6 to 8 weeks if repeat imaging remains normal.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="556" length="59">If any dilation is seen, cardiology will extend the course.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="616" length="135">Parents were told that the benefit outweighs the small risk of Reye syndrome, but to call at once for influenza or chickenpox exposure.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="752" length="63">Ibuprofen blocks the antiplatelet effect and should be avoided.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="0" length="7">FEN/GI:</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="8" length="64">He needed maintenance fluids for two days because of mouth pain.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="73" length="42">ALT was 88 on admission and 51 on recheck.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="116" length="56">He was drinking well and eating soft foods by discharge.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="0" length="19">HEALTH MAINTENANCE:</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="20" length="71">MMR and varicella vaccines should be deferred for 11 months after IVIG.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="92" length="51">Hearing screen is due at his next well child visit.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-6">
        <clinical_specialty>Psychiatry</clinical_specialty>
        <patient_narrative>My sister has been stable on lithium for fifteen years. Last week she got shaky and confused and could barely walk, and the hospital said her level was too high. She swears she did not take extra. How could that happen?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="197">How could that happen?</phrase>
        </patient_question>
        <clinician_question>What caused her lithium toxicity?</clinician_question>
        <note_excerpt>
Ms. ___ is a 58-year-old woman with bipolar I disorder, last hospitalized in ___, who was brought in by her sister for confusion. On examination she had a coarse tremor, slurred speech and a wide-based gait. Head CT was unremarkable and urine toxicology was negative.

The admission lithium level was 2.4 with a creatinine of 1.6 from a baseline of 0.9. Pharmacy records showed that hydrochlorothiazide had been started three weeks earlier for hypertension. She had also been taking ibuprofen 600 mg three times a day for a sore knee. Both reduce renal clearance of the drug, and together they were felt to explain its accumulation. Pill counts matched her fill dates and there was no evidence of an overdose. Nephrology did not feel that dialysis was needed, and she cleared over four days with saline.

She was then transferred to psychiatry for observation. Her mood remained euthymic, with no pressured speech, grandiosity or reduced need for sleep. Quetiapine 50 mg was offered at bedtime but caused morning grogginess. We discussed valproate as an alternative, though she strongly preferred to remain on lithium given her long stability. It was restarted at 600 mg nightly, and a trough five days later was 0.6. She attended groups and was in good behavioral control throughout.

TSH was 5.8 with a normal free T4, possibly caused by long-term lithium, and should be repeated in six weeks. Blood pressure was controlled on amlodipine 5 mg. Knee films showed mild osteoarthritis. Her sister attended a family meeting and agreed with the plan. She will see her psychiatrist on ___.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="129">Ms. ___ is a 58-year-old woman with bipolar I disorder, last hospitalized in ___, who was brought in by her sister for confusion.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="130" length="77">On examination she had a coarse tremor, slurred speech and a wide-based gait.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="208" length="59">Head CT was unremarkable and urine toxicology was negative.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="84">The admission lithium level was 2.4 with a creatinine of 1.6 from a baseline of 0.9.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="85" length="103">Pharmacy records showed that hydrochlorothiazide had been started three weeks earlier for hypertension.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="189" length="76">She had also been taking ibuprofen 600 mg three times a day for a sore knee.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="266" length="97">Both reduce renal clearance of the drug, and together they were felt to explain its accumulation.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="364" length="76">Pill counts matched her fill dates and there was no evidence of an overdose.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="441" length="93">Nephrology did not feel that dialysis was needed, and she cleared over four days with saline.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="0" length="55">She was then transferred to psychiatry for observation.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="56" length="92">Her mood remained euthymic, with no pressured speech, grandiosity or reduced need for sleep.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="149" length="70">Quetiapine 50 mg was offered at bedtime but caused morning grogginess.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="220" length="118">We discussed valproate as an alternative, though she strongly preferred to remain on lithium given her long stability.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="339" length="73">It was restarted at 600 mg nightly, and a trough five days later was 0.6.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="413" length="66">She attended groups and was in good behavioral control throughout.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="0" length="109">TSH was 5.8 with a normal free T4, possibly caused by long-term lithium, and should be repeated in six weeks.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="110" length="49">Blood pressure was controlled on amlodipine 5 mg.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="160" length="38">Knee films showed mild osteoarthritis.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="199" length="62">Her sister attended a family meeting and agreed with the plan.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="262" length="37">She will see her psychiatrist on ___.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-7">
        <clinical_specialty>Oncology</clinical_specialty>
        <patient_narrative>Dad was supposed to begin another round of chemo for his pancreatic cancer, but after this stay they are talking about hospice. It feels like everyone gave up on him in one week. Why can't he have more treatment, and how much time does he have?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="179">Why can't he have more treatment, and how much time does he have?</phrase>
        </patient_question>
        <clinician_question>Why is further chemotherapy not being offered, and what is his prognosis?</clinician_question>
        <note_excerpt>
69M with metastatic pancreatic adenocarcinoma admitted from clinic with jaundice and poor oral intake.

# Hyperbilirubinemia:
T bili 9.8, alk phos 740, afebrile. CT showed that innumerable metastases now replace most of the liver, with new peritoneal deposits. The existing biliary stent was patent and there was no dilated duct amenable to drainage. Cholestyramine gave little relief of itching and was changed to sertraline.

# Cancer-related pain:
Oxycodone was no longer effective and he was rotated to a fentanyl patch 37 mcg/h with hydromorphone for breakthrough. Celiac plexus block was offered but he declined. Senna and polyethylene glycol were scheduled.

# Ascites:
Paracentesis removed 3.5 L, with no evidence of infection. A tunneled drain was placed on [**Date**] for rapid reaccumulation.

# Goals of care:
A meeting was held with the patient, his two children, palliative care and Dr. [**Name**]. His disease has progressed through both FOLFIRINOX and gemcitabine/nab-paclitaxel. He has lost 11 kg in two months and spends most of the day in bed. With worsening hepatic function and ECOG status of 3, any third-line regimen would be more likely to shorten his life than to extend it. Sequencing showed no targetable alteration, and he is too unwell for a trial. When he asked, we shared that we expect a matter of weeks. He said that being at home and comfortable matters most to him, and he elected hospice. Code status was changed to DNR/DNI.

# History of PE:
Treatment with enoxaparin was stopped at his request because of painful bruising.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="102">69M with metastatic pancreatic adenocarcinoma admitted from clinic with jaundice and poor oral intake.</sentence>
            <sentence id="2" paragraph_id="1" start_char_index="0" length="21"># Hyperbilirubinemia:</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="22" length="35">T bili 9.8, alk phos 740, afebrile.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="58" length="98">CT showed that innumerable metastases now replace most of the liver, with new peritoneal deposits.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="157" length="89">The existing biliary stent was patent and there was no dilated duct amenable to drainage.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="247" length="75">Cholestyramine gave little relief of itching and was changed to sertraline.</sentence>
            <sentence id="7" paragraph_id="2" start_char_index="0" length="22"># Cancer-related pain:</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="23" length="118">Oxycodone was no longer effective and he was rotated to a fentanyl patch 37 mcg/h with hydromorphone for breakthrough.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="142" length="48">Celiac plexus block was offered but he declined.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="191" length="45">Senna and polyethylene glycol were scheduled.</sentence>
            <sentence id="11" paragraph_id="3" start_char_index="0" length="10"># Ascites:</sentence>
            <sentence id="12" paragraph_id="3" start_char_index="11" length="58">Paracentesis removed 3.5 L, with no evidence of infection.</sentence>
            <sentence id="13" paragraph_id="3" start_char_index="70" length="67">A tunneled drain was placed on [**Date**] for rapid reaccumulation.</sentence>
            <sentence id="14" paragraph_id="4" start_char_index="0" length="16"># Goals of care:</sentence>
            <sentence id="15" paragraph_id="4" start_char_index="17" length="90">A meeting was held with the patient, his two children, palliative care and Dr. [**Name**].</sentence>
            <sentence id="16" paragraph_id="4" start_char_index="108" length="82">His disease has progressed through both FOLFIRINOX and gemcitabine/nab-paclitaxel.</sentence>
            <sentence id="17" paragraph_id="4" start_char_index="191" length="66">He has lost 11 kg in two months and spends most of the day in bed.</sentence>
            <sentence id="18" paragraph_id="4" start_char_index="258" length="136">With worsening hepatic function and ECOG status of 3, any third-line regimen would be more likely to shorten his life than to extend it.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="395" length="77">Sequencing showed no targetable alteration, and he is too unwell for a trial.</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="473" length="58">When he asked, we shared that we expect a matter of weeks.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="532" length="87">He said that being at home and comfortable matters most to him, and he elected hospice.</sentence>
            <sentence id="22" paragraph_id="4" start_char_index="620" length="35">Code status was changed to DNR/DNI.</sentence>
            <sentence id="23" paragraph_id="5" start_char_index="0" length="16"># History of PE:</sentence>
            <sentence id="24" paragraph_id="5" start_char_index="17" length="81">Treatment with enoxaparin was stopped at his request because of painful bruising.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-8">
        <clinical_specialty>Neurology</clinical_specialty>
        <patient_narrative>My mother had a stroke and we got her to the emergency room within half an hour of finding her. I have read there is a clot-busting drug that can reverse it. Why didn't they give it to her?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="158">Why didn't they give it to her?</phrase>
        </patient_question>
        <clinician_question>Why did she not receive thrombolysis for her stroke?</clinician_question>
        <note_excerpt>
Ms. ___ is an 81 yo RH woman with AF and HLD who presented with right arm weakness and word-finding difficulty. She was last seen well at 21:00 and was found with deficits at 07:30 the next morning. NIHSS was 7. NCHCT showed early ischemic change in the left frontal lobe without hemorrhage. Tenecteplase was withheld, as she was far outside the 4.5 hour window. She had also taken rivaroxaban the previous evening, and her anti-Xa level was elevated. The risk of intracranial bleeding was felt to outweigh any benefit. CTA showed only a distal M3 occlusion, too far out for thrombectomy.

MRI confirmed a small acute left MCA territory infarct. The stroke was thought to be cardioembolic, and it emerged that she often takes her anticoagulant without food. TTE showed a dilated left atrium and no clot. She was switched to apixaban on day 4 after a stable repeat CT. LDL was 112, so atorvastatin was increased to 80 mg. Antihypertensives were held for 48 hours and then reintroduced.

She failed the initial bedside swallow screen and did not receive oral medications until cleared by SLP on day 2. An E. coli UTI was treated with three days of ceftriaxone. PT and OT recommended acute rehab. At discharge she had mild anomia and 4/5 strength in the right hand.

Stroke core measures:
Dysphagia screen before oral intake: yes. Stroke education provided to family: yes. Smoking cessation counseling: not applicable.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="111">Ms. ___ is an 81 yo RH woman with AF and HLD who presented with right arm weakness and word-finding difficulty.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="112" length="86">She was last seen well at 21:00 and was found with deficits at 07:30 the next morning.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="199" length="12">NIHSS was 7.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="212" length="79">NCHCT showed early ischemic change in the left frontal lobe without hemorrhage.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="292" length="70">Tenecteplase was withheld, as she was far outside the 4.5 hour window.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="363" length="88">She had also taken rivaroxaban the previous evening, and her anti-Xa level was elevated.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="452" length="67">The risk of intracranial bleeding was felt to outweigh any benefit.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="520" length="68">CTA showed only a distal M3 occlusion, too far out for thrombectomy.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="0" length="55">MRI confirmed a small acute left MCA territory infarct.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="56" length="111">The stroke was thought to be cardioembolic, and it emerged that she often takes her anticoagulant without food.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="168" length="45">TTE showed a dilated left atrium and no clot.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="214" length="63">She was switched to apixaban on day 4 after a stable repeat CT.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="278" length="52">LDL was 112, so atorvastatin was increased to 80 mg.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="331" length="63">Antihypertensives were held for 48 hours and then reintroduced.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="0" length="113">She failed the initial bedside swallow screen and did not receive oral medications until cleared by SLP on day 2.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="114" length="58">An E. coli UTI was treated with three days of ceftriaxone.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="173" length="34">PT and OT recommended acute rehab.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="208" length="68">At discharge she had mild anomia and 4/5 strength in the right hand.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="0" length="21">Stroke core measures:</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="22" length="41">Dysphagia screen before oral intake: yes.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="64" length="41">Stroke education provided to family: yes.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="106" length="45">Smoking cessation counseling: not applicable.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-9">
        <clinical_specialty>Orthopedics</clinical_specialty>
        <patient_narrative>I had my right hip replaced on Monday and got home yesterday. I was groggy when the nurse went over things. Can I put my full weight on it, and what movements do I have to avoid?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="108">Can I put my full weight on it, and what movements do I have to avoid?</phrase>
        </patient_question>
        <clinician_question>What are his weight-bearing and movement restrictions after hip replacement?</clinician_question>
        <note_excerpt>
Dear Mr. ___, You were admitted for a planned right total hip replacement for arthritis. A small crack in the thigh bone was seen during surgery and was secured with a cable.

ACTIVITY:
To protect the bone, put only your toes down on the right side for balance for 6 weeks. Do not go beyond this until X-rays show that it has healed. Use the walker every time you stand. Do not bend past 90 degrees at the waist, cross your legs, or turn your foot inward. These positions can make the new joint pop out of place. Keep a pillow between your knees in bed and use a raised toilet seat. Do not drive until your surgeon clears you.

MEDICATIONS:
Take aspirin 81 mg twice daily for 4 weeks to prevent blood clots. Avoid alcohol while you are taking oxycodone. Take senna each night and call us if you have no bowel movement for 3 days.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="13">Dear Mr. ___,</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="14" length="74">You were admitted for a planned right total hip replacement for arthritis.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="89" length="85">A small crack in the thigh bone was seen during surgery and was secured with a cable.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="9">ACTIVITY:</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="10" length="87">To protect the bone, put only your toes down on the right side for balance for 6 weeks.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="98" length="59">Do not go beyond this until X-rays show that it has healed.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="158" length="36">Use the walker every time you stand.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="195" length="84">Do not bend past 90 degrees at the waist, cross your legs, or turn your foot inward.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="280" length="56">These positions can make the new joint pop out of place.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="337" length="69">Keep a pillow between your knees in bed and use a raised toilet seat.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="407" length="43">Do not drive until your surgeon clears you.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="0" length="12">MEDICATIONS:</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="13" length="66">Take aspirin 81 mg twice daily for 4 weeks to prevent blood clots.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="80" length="45">Avoid alcohol while you are taking oxycodone.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="126" length="75">Take senna each night and call us if you have no bowel movement for 3 days.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-10">
        <clinical_specialty>Nephrology</clinical_specialty>
        <patient_narrative>I had a heart catheter test and two days later they told me my kidneys were failing. I have never had more than a mild kidney problem. I was also on a strong antibiotic for my foot. Did the heart test do this, and will my kidneys come back?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="182">Did the heart test do this, and will my kidneys come back?</phrase>
        </patient_question>
        <clinician_question>Was his kidney injury related to the cardiac catheterization, and will it resolve?</clinician_question>
        <note_excerpt>
67M w/ T2DM, CKD3a and PAD p/w chest pain.

ACTIVE ISSUES:
# NSTEMI:
Troponin peaked at 1.9 with lateral ST depressions. Cardiac catheterization on ___ required 240 mL of contrast for a complex LCx intervention with two DES. The radial access site healed without hematoma. He will need aspirin and ticagrelor for 12 months. Echo showed EF 50% with mild inferolateral hypokinesis.

# AKI on CKD:
Cr rose from a baseline of 1.4 to 2.3 at 48 hours post-procedure and peaked at 3.6. Sediment showed muddy brown casts, and renal felt the timing was most consistent with contrast-associated ATN. Diabetic nephropathy and the large dye load put him at high risk despite pre-hydration. There was no rash, eosinophilia or livedo to suggest a drug reaction or cholesterol emboli. Ultrasound showed normal-sized kidneys with a simple left cyst. Losartan and metformin were held and medications were renally dosed. He remained nonoliguric and never required dialysis. It had fallen to 1.9 by discharge, and a return to near baseline is anticipated within a few weeks. Labs will be rechecked in 1 week.

# Diabetic foot ulcer:
Shallow ulcer under the left first metatarsal head with 2 cm of surrounding cellulitis. It did not probe to bone and plain films were negative. Infection resolved with a 7-day antibiotic course (cefazolin, then cephalexin). Podiatry debrided at the bedside and supplied an offloading shoe.

CHRONIC ISSUES:
# Anemia: Hgb stable near 11, likely related to chronic kidney disease.
# BPH: Continued tamsulosin.

CODE: Full.
CONTACT: ___ (wife).
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="42">67M w/ T2DM, CKD3a and PAD p/w chest pain.</sentence>
            <sentence id="2" paragraph_id="1" start_char_index="0" length="14">ACTIVE ISSUES:</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="15" length="9"># NSTEMI:</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="25" length="51">Troponin peaked at 1.9 with lateral ST depressions.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="77" length="103">Cardiac catheterization on ___ required 240 mL of contrast for a complex LCx intervention with two DES.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="181" length="47">The radial access site healed without hematoma.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="229" length="50">He will need aspirin and ticagrelor for 12 months.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="280" length="55">Echo showed EF 50% with mild inferolateral hypokinesis.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="0" length="13"># AKI on CKD:</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="14" length="83">Cr rose from a baseline of 1.4 to 2.3 at 48 hours post-procedure and peaked at 3.6.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="98" length="110">Sediment showed muddy brown casts, and renal felt the timing was most consistent with contrast-associated ATN.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="209" length="87">Diabetic nephropathy and the large dye load put him at high risk despite pre-hydration.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="297" length="91">There was no rash, eosinophilia or livedo to suggest a drug reaction or cholesterol emboli.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="389" length="63">Ultrasound showed normal-sized kidneys with a simple left cyst.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="453" length="68">Losartan and metformin were held and medications were renally dosed.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="522" length="52">He remained nonoliguric and never required dialysis.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="575" length="99">It had fallen to 1.9 by discharge, and a return to near baseline is anticipated within a few weeks.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="675" length="33">Labs will be rechecked in 1 week.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="0" length="22"># Diabetic foot ulcer:</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="23" length="87">Shallow ulcer under the left first metatarsal head with 2 cm of surrounding cellulitis.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="111" length="55">It did not probe to bone and plain films were negative.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="167" length="79">Infection resolved with a 7-day antibiotic course (cefazolin, then cephalexin).</sentence>
            <sentence id="23" paragraph_id="3" start_char_index="247" length="65">Podiatry debrided at the bedside and supplied an offloading shoe.</sentence>
            <sentence id="24" paragraph_id="4" start_char_index="0" length="15">CHRONIC ISSUES:</sentence>
            <sentence id="25" paragraph_id="4" start_char_index="16" length="71"># Anemia: Hgb stable near 11, likely related to chronic kidney disease.</sentence>
            <sentence id="26" paragraph_id="4" start_char_index="88" length="28"># BPH: Continued tamsulosin.</sentence>
            <sentence id="27" paragraph_id="5" start_char_index="0" length="11">CODE: Full.</sentence>
            <sentence id="28" paragraph_id="5" start_char_index="12" length="20">CONTACT: ___ (wife).</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-11">
        <clinical_specialty>Gastroenterology</clinical_specialty>
        <patient_narrative>My brother threw up a lot of blood and ended up in the ICU. They went down with a camera twice and then did some procedure through his neck to his liver. Why did he need that last one?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="154">Why did he need that last one?</phrase>
        </patient_question>
        <clinician_question>Why did he need a TIPS procedure?</clinician_question>
        <note_excerpt>
Mr. [**Name**] is a 49-year-old man with alcohol-related cirrhosis and portal hypertension who presented with large-volume hematemesis. He was intubated for airway protection and started on octreotide, pantoprazole and ceftriaxone. Urgent EGD found actively bleeding esophageal varices, and five bands were placed. Thirty-six hours later he bled again, with hemoglobin dropping from 8.4 to 5.9. He became hypotensive and needed norepinephrine. A second attempt at endoscopic control failed because of scarring and poor visibility. A Minnesota tube was inflated as a temporary measure. IR then performed an emergent TIPS to decompress the portal system, lowering the gradient from 22 to 8 mmHg. The shunt, placed through the right jugular vein, diverts flow away from the varices. There was no further hemorrhage. In total he received 7 units of red cells, 2 of plasma and 1 of platelets.

He was extubated on [**Date**] and called out to the liver service. Mild confusion with asterixis responded to lactulose and rifaximin. Alcohol withdrawal was managed with a short phenobarbital taper, along with thiamine and folate. A diagnostic tap was negative for SBP. Liver ultrasound showed no mass and AFP was 4.

He met with the addiction team and agreed to an intensive outpatient program. Nutrition recommended a 2 g sodium, high-protein diet with a bedtime snack. MELD at discharge was 17. He will stay with his sister and see hepatology in two weeks.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="135">Mr. [**Name**] is a 49-year-old man with alcohol-related cirrhosis and portal hypertension who presented with large-volume hematemesis.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="136" length="95">He was intubated for airway protection and started on octreotide, pantoprazole and ceftriaxone.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="232" length="82">Urgent EGD found actively bleeding esophageal varices, and five bands were placed.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="315" length="79">Thirty-six hours later he bled again, with hemoglobin dropping from 8.4 to 5.9.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="395" length="48">He became hypotensive and needed norepinephrine.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="444" length="86">A second attempt at endoscopic control failed because of scarring and poor visibility.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="531" length="53">A Minnesota tube was inflated as a temporary measure.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="585" length="108">IR then performed an emergent TIPS to decompress the portal system, lowering the gradient from 22 to 8 mmHg.</sentence>
            <sentence id="9" paragraph_id="0" start_char_index="694" length="85">The shunt, placed through the right jugular vein, diverts flow away from the varices.</sentence>
            <sentence id="10" paragraph_id="0" start_char_index="780" length="32">There was no further hemorrhage.</sentence>
            <sentence id="11" paragraph_id="0" start_char_index="813" length="74">In total he received 7 units of red cells, 2 of plasma and 1 of platelets.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="0" length="67">He was extubated on [**Date**] and called out to the liver service.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="68" length="67">Mild confusion with asterixis responded to lactulose and rifaximin.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="136" length="96">Alcohol withdrawal was managed with a short phenobarbital taper, along with thiamine and folate.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="233" length="38">A diagnostic tap was negative for SBP.</sentence>
            <sentence id="16" paragraph_id="1" start_char_index="272" length="46">Liver ultrasound showed no mass and AFP was 4.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="0" length="77">He met with the addiction team and agreed to an intensive outpatient program.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="78" length="75">Nutrition recommended a 2 g sodium, high-protein diet with a bedtime snack.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="154" length="25">MELD at discharge was 17.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="180" length="61">He will stay with his sister and see hepatology in two weeks.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-12">
        <clinical_specialty>Geriatrics</clinical_specialty>
        <patient_narrative>Grandma was sharp as a tack before she broke her hip. In the hospital she saw cats in the room, did not know us and tried to pull out her IV. She is better but still not herself. Is this dementia, or did something there cause it?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="179">Is this dementia, or did something there cause it?</phrase>
        </patient_question>
        <clinician_question>What caused her confusion in the hospital, and does it represent dementia?</clinician_question>
        <note_excerpt>
88F living independently, admitted after tripping on a rug. Films showed a left intertrochanteric fracture, fixed with a cephalomedullary nail on ___. She may bear weight as tolerated. Enoxaparin is to continue for 28 days.

On the second postoperative night she became disoriented and inattentive with visual hallucinations, waxing and waning, consistent with delirium. CT head showed no acute process. Review of the MAR showed two doses of diphenhydramine for sleep on top of IV hydromorphone, both likely contributors. Both were stopped and she began to clear over the next three days. By discharge she was oriented and knew her family, though still muddled in the evenings. Pain was managed with scheduled acetaminophen and low-dose oxycodone.

Postoperative hemoglobin of 7.2 was attributed to the fracture and surgical losses, and she received one unit. A bladder scan on POD3 showed 800 mL, and retention was thought to be a further trigger of her agitation. She passed a voiding trial on POD6. Vitamin D was 14 and repletion was begun. Zoledronic acid should be given after she leaves the hospital. A systolic murmur was found to be caused by mild aortic stenosis.

Per her family she had managed her own finances and medications with no memory concerns. Geriatrics did not find grounds to diagnose an underlying neurocognitive disorder and noted that full recovery can take weeks to months. MoCA should be done in 3 months. She was discharged to a skilled nursing facility. Her granddaughter is her health care proxy.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="59">88F living independently, admitted after tripping on a rug.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="60" length="90">Films showed a left intertrochanteric fracture, fixed with a cephalomedullary nail on ___.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="151" length="33">She may bear weight as tolerated.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="185" length="38">Enoxaparin is to continue for 28 days.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="145">On the second postoperative night she became disoriented and inattentive with visual hallucinations, waxing and waning, consistent with delirium.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="146" length="32">CT head showed no acute process.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="179" length="117">Review of the MAR showed two doses of diphenhydramine for sleep on top of IV hydromorphone, both likely contributors.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="297" length="66">Both were stopped and she began to clear over the next three days.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="364" length="88">By discharge she was oriented and knew her family, though still muddled in the evenings.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="453" length="69">Pain was managed with scheduled acetaminophen and low-dose oxycodone.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="0" length="110">Postoperative hemoglobin of 7.2 was attributed to the fracture and surgical losses, and she received one unit.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="111" length="105">A bladder scan on POD3 showed 800 mL, and retention was thought to be a further trigger of her agitation.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="217" length="35">She passed a voiding trial on POD6.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="253" length="41">Vitamin D was 14 and repletion was begun.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="295" length="62">Zoledronic acid should be given after she leaves the hospital.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="358" length="65">A systolic murmur was found to be caused by mild aortic stenosis.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="0" length="88">Per her family she had managed her own finances and medications with no memory concerns.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="89" length="136">Geriatrics did not find grounds to diagnose an underlying neurocognitive disorder and noted that full recovery can take weeks to months.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="226" length="32">MoCA should be done in 3 months.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="259" length="49">She was discharged to a skilled nursing facility.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="309" length="43">Her granddaughter is her health care proxy.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-13">
        <clinical_specialty>Infectious disease</clinical_specialty>
        <patient_narrative>I feel completely fine now and the fevers are gone. But they sent me home with a line in my arm and weeks of IV medicine. Why can't I just stop or take pills?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="122">Why can't I just stop or take pills?</phrase>
        </patient_question>
        <clinician_question>Why does he need prolonged intravenous antibiotics?</clinician_question>
        <note_excerpt>
# Enterococcal bacteremia:
70M with a bioprosthetic AVR presented with 3 weeks of fevers, and 4/4 bottles grew E. faecalis. TTE was nondiagnostic. TEE demonstrated an 8 mm vegetation on the prosthetic valve without abscess, confirming endocarditis. Cardiac surgery saw no indication to operate. Daily ECGs showed a stable PR interval. Cultures cleared on ___. ID recommended ampicillin plus ceftriaxone via PICC for 6 weeks from that date, as this organism is hard to eradicate from prosthetic material and shorter courses often relapse. Symptoms typically resolve well before the valve is sterile. Oral step-down was judged unreliable given malabsorption from his prior gastric bypass. He understands that undertreatment could lead to stroke or redo surgery. OPAT clinic will follow weekly labs and confirm the end date.

# Iron deficiency:
Ferritin was 22 despite months of iron pills. Intravenous iron was deferred until the infection has been treated. Colonoscopy found a 14 mm sigmoid polyp, which was removed, with pathology pending.

# Back pain:
MRI of the lumbar spine showed degenerative change only. He improved with lidocaine patches and did not need opioids.

# Dispo:
Home with infusion services after his wife completed teaching.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="26"># Enterococcal bacteremia:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="27" length="96">70M with a bioprosthetic AVR presented with 3 weeks of fevers, and 4/4 bottles grew E. faecalis.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="124" length="22">TTE was nondiagnostic.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="147" length="101">TEE demonstrated an 8 mm vegetation on the prosthetic valve without abscess, confirming endocarditis.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="249" length="45">Cardiac surgery saw no indication to operate.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="295" length="39">Daily ECGs showed a stable PR interval.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="335" length="24">Cultures cleared on ___.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="360" length="177">ID recommended ampicillin plus ceftriaxone via PICC for 6 weeks from that date, as this organism is hard to eradicate from prosthetic material and shorter courses often relapse.</sentence>
            <sentence id="9" paragraph_id="0" start_char_index="538" length="60">Symptoms typically resolve well before the valve is sterile.</sentence>
            <sentence id="10" paragraph_id="0" start_char_index="599" length="87">Oral step-down was judged unreliable given malabsorption from his prior gastric bypass.</sentence>
            <sentence id="11" paragraph_id="0" start_char_index="687" length="72">He understands that undertreatment could lead to stroke or redo surgery.</sentence>
            <sentence id="12" paragraph_id="0" start_char_index="760" length="61">OPAT clinic will follow weekly labs and confirm the end date.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="0" length="18"># Iron deficiency:</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="19" length="45">Ferritin was 22 despite months of iron pills.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="65" length="67">Intravenous iron was deferred until the infection has been treated.</sentence>
            <sentence id="16" paragraph_id="1" start_char_index="133" length="83">Colonoscopy found a 14 mm sigmoid polyp, which was removed, with pathology pending.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="0" length="12"># Back pain:</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="13" length="56">MRI of the lumbar spine showed degenerative change only.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="70" length="60">He improved with lidocaine patches and did not need opioids.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="0" length="8"># Dispo:</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="9" length="62">Home with infusion services after his wife completed teaching.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-14">
        <clinical_specialty>Endocrinology</clinical_specialty>
        <patient_narrative>I have type 2 diabetes and was told I had ketoacidosis, but my sugar was never even over 200. I had been eating very low carb to lose weight and then caught a bug. How did I get this with normal sugars?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="164">How did I get this with normal sugars?</phrase>
        </patient_question>
        <clinician_question>How did she develop ketoacidosis despite near-normal blood glucose?</clinician_question>
        <note_excerpt>
46F, T2DM x8y, p/w N/V and dyspnea.
Labs: glc 176, HCO3 9, AG 26, pH 7.14, BHB 6.8. Lactate, lipase, EtOH, ASA level all unremarkable. Dx euglycemic DKA 2/2 empagliflozin, which keeps glc low via urinary losses while promoting ketone production.
Precipitants: 3 wks of keto diet + 2d poor PO from viral gastroenteritis. Cont'd taking SGLT2i throughout illness. Insulin gtt w/ D10 in ICU, gap closed at 22h. GAD65 neg and C-peptide preserved, arguing against T1DM. Drug d/c'd permanently, advised against strict carb restriction.

Bridged to glargine 16u qHS. Blood glucose 120-180 on floor. Metformin resumed once eating. Seen by DM educator for pen teaching and glucometer review. Developed vaginal candidiasis, fluconazole x1. BP normal off meds. F/u endocrine ___, due for retinal exam.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="35">46F, T2DM x8y, p/w N/V and dyspnea.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="36" length="47">Labs: glc 176, HCO3 9, AG 26, pH 7.14, BHB 6.8.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="84" length="50">Lactate, lipase, EtOH, ASA level all unremarkable.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="135" length="110">Dx euglycemic DKA 2/2 empagliflozin, which keeps glc low via urinary losses while promoting ketone production.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="246" length="73">Precipitants: 3 wks of keto diet + 2d poor PO from viral gastroenteritis.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="320" length="40">Cont'd taking SGLT2i throughout illness.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="361" length="45">Insulin gtt w/ D10 in ICU, gap closed at 22h.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="407" length="56">GAD65 neg and C-peptide preserved, arguing against T1DM.</sentence>
            <sentence id="9" paragraph_id="0" start_char_index="464" length="64">Drug d/c'd permanently, advised against strict carb restriction.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="0" length="28">Bridged to glargine 16u qHS.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="29" length="31">Blood glucose 120-180 on floor.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="61" length="30">Metformin resumed once eating.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="92" length="59">Seen by DM educator for pen teaching and glucometer review.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="152" length="46">Developed vaginal candidiasis, fluconazole x1.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="199" length="19">BP normal off meds.</sentence>
            <sentence id="16" paragraph_id="1" start_char_index="219" length="40">F/u endocrine ___, due for retinal exam.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-15">
        <clinical_specialty>Pulmonology</clinical_specialty>
        <patient_narrative>I was in for a flare of my emphysema and they did a scan to look for a clot. There was no clot, but the portal mentions a spot on my lung and nobody talked to me about it that I remember. I am scared. What is it and what do I need to do?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="201">What is it and what do I need to do?</phrase>
        </patient_question>
        <clinician_question>What is the lung nodule found on CT, and what follow-up is needed?</clinician_question>
        <note_excerpt>
The patient is a 64-year-old woman with COPD who came in with four days of wheeze and purulent sputum. She needed BiPAP for six hours in the emergency department for a pCO2 of 62. CT angiography of the chest found no pulmonary embolism. Rhinovirus was detected on a nasal swab. She was treated with nebulizers, five days of prednisone 40 mg and azithromycin. Her lungs were much clearer by the third day. Walking saturation was 91% on room air, so home oxygen was not needed. Her inhalers were consolidated to a single triple-therapy device.

Steroids raised her glucose to the mid 200s, and she briefly received insulin. A white patch on the tongue was treated as thrush with nystatin. She asked for help to quit smoking and started varenicline. Pneumococcal vaccine was given.

Imaging incidentally showed a 7 mm solid, smooth nodule in the right upper lobe. There was no adenopathy and no earlier study for comparison. It is most likely benign and is too small to biopsy, although an early cancer cannot be excluded given her 40 pack-years. Radiology advised a repeat scan in six months to check for growth. If it enlarges, she will be referred for PET and tissue sampling. If not, a final study at 18 to 24 months will suffice. A letter was sent to her PCP, who will place the order.

She was discharged home with a referral to pulmonary rehabilitation. Lung function tests are needed once she is back at baseline. She is also overdue for a follow-up mammogram.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="102">The patient is a 64-year-old woman with COPD who came in with four days of wheeze and purulent sputum.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="103" length="76">She needed BiPAP for six hours in the emergency department for a pCO2 of 62.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="180" length="56">CT angiography of the chest found no pulmonary embolism.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="237" length="40">Rhinovirus was detected on a nasal swab.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="278" length="80">She was treated with nebulizers, five days of prednisone 40 mg and azithromycin.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="359" length="45">Her lungs were much clearer by the third day.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="405" length="70">Walking saturation was 91% on room air, so home oxygen was not needed.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="476" length="65">Her inhalers were consolidated to a single triple-therapy device.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="0" length="78">Steroids raised her glucose to the mid 200s, and she briefly received insulin.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="79" length="64">A white patch on the tongue was treated as thrush with nystatin.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="144" length="59">She asked for help to quit smoking and started varenicline.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="204" length="31">Pneumococcal vaccine was given.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="0" length="80">Imaging incidentally showed a 7 mm solid, smooth nodule in the right upper lobe.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="81" length="60">There was no adenopathy and no earlier study for comparison.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="142" length="121">It is most likely benign and is too small to biopsy, although an early cancer cannot be excluded given her 40 pack-years.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="264" length="66">Radiology advised a repeat scan in six months to check for growth.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="331" length="65">If it enlarges, she will be referred for PET and tissue sampling.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="397" length="54">If not, a final study at 18 to 24 months will suffice.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="452" length="55">A letter was sent to her PCP, who will place the order.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="0" length="68">She was discharged home with a referral to pulmonary rehabilitation.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="69" length="60">Lung function tests are needed once she is back at baseline.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="130" length="46">She is also overdue for a follow-up mammogram.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-16">
        <clinical_specialty>Hematology</clinical_specialty>
        <patient_narrative>After my bypass I was getting better and then my leg swelled up with a clot. Now my chart says I am allergic to heparin, though I never had a rash or anything. Why does it say that, and does it matter in future?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="160">Why does it say that, and does it matter in future?</phrase>
        </patient_question>
        <clinician_question>Why is heparin listed as an allergy, and must he avoid it?</clinician_question>
        <note_excerpt>
The patient was brought to the operating room on [**Date**] and underwent CABG x3 (LIMA-LAD, SVG-OM, SVG-PDA). Please see the operative note for details. He was extubated that evening and weaned from phenylephrine by POD1. Chest tubes and pacing wires were removed per protocol. He had atrial fibrillation on POD2 and converted with amiodarone. A rash under the dressing was attributed to an adhesive allergy and cleared with paper tape.

Platelets, which had recovered to 210, fell to 62 between POD6 and POD8. Duplex for a swollen left calf showed a popliteal DVT. 4T score was 7. PF4 antibody was strongly positive and the serotonin release assay confirmed HIT, an immune reaction to heparin that causes thrombosis. All exposure was stopped, including line flushes, and bivalirudin was begun. The count rose to 168 over five days and he was changed to apixaban for 3 months. Hematology advised lifelong avoidance of both unfractionated and low molecular weight products, as re-exposure could be life-threatening. Fondaparinux or a direct thrombin inhibitor should be used instead. An allergy entry was made so that future orders are blocked. He should wear an alert bracelet and tell every treating team.

The sternum was stable and the incisions were without drainage. He must avoid lifting more than 10 pounds for 8 weeks. He was discharged on POD15 on aspirin, metoprolol and rosuvastatin in addition to the above. A wound check is listed in his appointments.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="110">The patient was brought to the operating room on [**Date**] and underwent CABG x3 (LIMA-LAD, SVG-OM, SVG-PDA).</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="111" length="42">Please see the operative note for details.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="154" length="68">He was extubated that evening and weaned from phenylephrine by POD1.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="223" length="55">Chest tubes and pacing wires were removed per protocol.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="279" length="65">He had atrial fibrillation on POD2 and converted with amiodarone.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="345" length="92">A rash under the dressing was attributed to an adhesive allergy and cleared with paper tape.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="0" length="72">Platelets, which had recovered to 210, fell to 62 between POD6 and POD8.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="73" length="54">Duplex for a swollen left calf showed a popliteal DVT.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="128" length="15">4T score was 7.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="144" length="135">PF4 antibody was strongly positive and the serotonin release assay confirmed HIT, an immune reaction to heparin that causes thrombosis.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="280" length="76">All exposure was stopped, including line flushes, and bivalirudin was begun.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="357" length="81">The count rose to 168 over five days and he was changed to apixaban for 3 months.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="439" length="137">Hematology advised lifelong avoidance of both unfractionated and low molecular weight products, as re-exposure could be life-threatening.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="577" length="67">Fondaparinux or a direct thrombin inhibitor should be used instead.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="645" length="60">An allergy entry was made so that future orders are blocked.</sentence>
            <sentence id="16" paragraph_id="1" start_char_index="706" length="62">He should wear an alert bracelet and tell every treating team.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="0" length="63">The sternum was stable and the incisions were without drainage.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="64" length="54">He must avoid lifting more than 10 pounds for 8 weeks.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="119" length="92">He was discharged on POD15 on aspirin, metoprolol and rosuvastatin in addition to the above.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="212" length="44">A wound check is listed in his appointments.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-17">
        <clinical_specialty>Neonatology</clinical_specialty>
        <patient_narrative>Our son was kept under blue lights for two days and had so many heel pricks. My mother-in-law says it is because my milk was not enough. Why did he get so yellow? Was it my breastfeeding?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="137">Why did he get so yellow?</phrase>
            <phrase id="1" start_char_index="163">Was it my breastfeeding?</phrase>
        </patient_question>
        <clinician_question>What caused the newborn's jaundice, and was it related to breastfeeding?</clinician_question>
        <note_excerpt>
Infant male born at 39 2/7 weeks by SVD to a 31-year-old G2P2, birth weight 3420 g. Apgars 8 and 9. Mother is O positive; infant is A positive with a positive DAT.

Resp: Brief grunting after birth, consistent with retained lung fluid, resolved by 2 hours.
CV: Soft murmur on DOL1, not heard subsequently.

FEN:
Exclusively breastfed with good latch and output and a maximum weight loss of 4%, so intake was not felt to be a factor. Lactation observed two feeds and confirmed good milk transfer. Glucoses were checked for jitteriness and were normal. Vitamin D 400 IU daily is recommended while breastfeeding.

Heme:
Visibly jaundiced at 16 hours with TSB 11.2. Hct 41 and retic 9% indicated hemolysis from ABO incompatibility, with maternal antibodies breaking down his red cells. Direct fraction was 0.3. G6PD was normal. Intensive phototherapy was given for 46 hours and he did not approach exchange threshold. Rebound level 12 hours off lights was 10.4.

ID: Mother GBS positive, adequately treated, and no sepsis evaluation was indicated. Mild yellow discharge from the left eye is related to a blocked tear duct. Hepatitis B vaccine, vitamin K and erythromycin were given. Newborn screen was sent and hearing screen passed bilaterally. Pediatrician visit with bilirubin check is tomorrow, with CBC at 2 to 4 weeks.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="83">Infant male born at 39 2/7 weeks by SVD to a 31-year-old G2P2, birth weight 3420 g.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="84" length="15">Apgars 8 and 9.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="100" length="63">Mother is O positive; infant is A positive with a positive DAT.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="91">Resp: Brief grunting after birth, consistent with retained lung fluid, resolved by 2 hours.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="92" length="48">CV: Soft murmur on DOL1, not heard subsequently.</sentence>
            <sentence id="6" paragraph_id="2" start_char_index="0" length="4">FEN:</sentence>
            <sentence id="7" paragraph_id="2" start_char_index="5" length="120">Exclusively breastfed with good latch and output and a maximum weight loss of 4%, so intake was not felt to be a factor.</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="126" length="62">Lactation observed two feeds and confirmed good milk transfer.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="189" length="54">Glucoses were checked for jitteriness and were normal.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="244" length="58">Vitamin D 400 IU daily is recommended while breastfeeding.</sentence>
            <sentence id="11" paragraph_id="3" start_char_index="0" length="5">Heme:</sentence>
            <sentence id="12" paragraph_id="3" start_char_index="6" length="44">Visibly jaundiced at 16 hours with TSB 11.2.</sentence>
            <sentence id="13" paragraph_id="3" start_char_index="51" length="119">Hct 41 and retic 9% indicated hemolysis from ABO incompatibility, with maternal antibodies breaking down his red cells.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="171" length="24">Direct fraction was 0.3.</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="196" length="16">G6PD was normal.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="213" length="89">Intensive phototherapy was given for 46 hours and he did not approach exchange threshold.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="303" length="43">Rebound level 12 hours off lights was 10.4.</sentence>
            <sentence id="18" paragraph_id="4" start_char_index="0" length="84">ID: Mother GBS positive, adequately treated, and no sepsis evaluation was indicated.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="85" length="74">Mild yellow discharge from the left eye is related to a blocked tear duct.</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="160" length="59">Hepatitis B vaccine, vitamin K and erythromycin were given.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="220" length="62">Newborn screen was sent and hearing screen passed bilaterally.</sentence>
            <sentence id="22" paragraph_id="4" start_char_index="283" length="78">Pediatrician visit with bilirubin check is tomorrow, with CBC at 2 to 4 weeks.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-18">
        <clinical_specialty>Urology</clinical_specialty>
        <patient_narrative>They put a stent in for my kidney stone but left the stone there. Now I have to go back for a second operation and miss more work. Why didn't they just take it out the first time?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="131">Why didn't they just take it out the first time?</phrase>
        </patient_question>
        <clinician_question>Why was the stone not removed when the ureteral stent was placed?</clinician_question>
        <note_excerpt>
44F presented with left flank pain, T 39.4, BP 86/50 and pyuria. CT showed an obstructing 9 mm proximal ureteral stone with hydronephrosis. She was taken emergently for cystoscopy and stent placement, with frank pus draining from above the blockage. The goal was drainage only, with as short an anesthetic as possible. Lithotripsy was not attempted, since manipulation in an infected system can force bacteria into the bloodstream and worsen sepsis. She required pressors overnight. Blood and urine grew pan-sensitive Proteus. Definitive ureteroscopy will be scheduled once she finishes 14 days of antibiotics and the urine is sterile.

The Foley was removed on POD2. Stent discomfort was managed with tamsulosin and oxybutynin. Her usual migraine responded to acetaminophen and fluids. She was ambulating and tolerating a regular diet at discharge. A note for work was provided.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="64">44F presented with left flank pain, T 39.4, BP 86/50 and pyuria.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="65" length="74">CT showed an obstructing 9 mm proximal ureteral stone with hydronephrosis.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="140" length="109">She was taken emergently for cystoscopy and stent placement, with frank pus draining from above the blockage.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="250" length="68">The goal was drainage only, with as short an anesthetic as possible.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="319" length="130">Lithotripsy was not attempted, since manipulation in an infected system can force bacteria into the bloodstream and worsen sepsis.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="450" length="32">She required pressors overnight.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="483" length="43">Blood and urine grew pan-sensitive Proteus.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="527" length="108">Definitive ureteroscopy will be scheduled once she finishes 14 days of antibiotics and the urine is sterile.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="0" length="30">The Foley was removed on POD2.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="31" length="60">Stent discomfort was managed with tamsulosin and oxybutynin.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="92" length="57">Her usual migraine responded to acetaminophen and fluids.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="150" length="62">She was ambulating and tolerating a regular diet at discharge.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="213" length="29">A note for work was provided.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-19">
        <clinical_specialty>Trauma surgery</clinical_specialty>
        <patient_narrative>My son is 19 and had his spleen taken out after a motorbike crash. He is going back to college in a month and acts like nothing happened. What does he need to do to stay safe without a spleen?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="138">What does he need to do to stay safe without a spleen?</phrase>
        </patient_question>
        <clinician_question>What precautions does he need after splenectomy?</clinician_question>
        <note_excerpt>
Dear Mr. [**Name**], You came to us after a motorcycle crash with a torn spleen, three broken ribs and a broken left wrist. Your spleen was bleeding heavily and was removed on the night you arrived. You received four units of blood and spent two days in the ICU.

Your ribs:
These will be sore for about six weeks. Use the breathing device ten times an hour while awake to prevent pneumonia. Take acetaminophen on a schedule, and oxycodone only if you need it.

Your wrist:
Keep the splint dry and your hand raised on pillows. The hand surgeon will decide next week whether you need an operation.

Preventing infection:
You are now at lifelong risk of sudden, severe infections from certain bacteria. You received pneumococcal, meningococcal and Hib vaccines before leaving. Further meningococcal doses are due in 8 weeks, with boosters after that and a flu shot every year. Take penicillin V twice a day for at least the next year. For any temperature of 100.4 F or more, take the amoxicillin-clavulanate we gave you and go straight to an emergency room. Do not wait to see whether it passes. Get care the same day for any dog or cat bite, and see a travel clinic before visiting a country with malaria. Give a copy of this letter to your college health center. Carry the wallet card so that other doctors know.

It was a pleasure taking care of you. Your Trauma Team
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="20">Dear Mr. [**Name**],</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="21" length="102">You came to us after a motorcycle crash with a torn spleen, three broken ribs and a broken left wrist.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="124" length="74">Your spleen was bleeding heavily and was removed on the night you arrived.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="199" length="63">You received four units of blood and spent two days in the ICU.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="10">Your ribs:</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="11" length="39">These will be sore for about six weeks.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="51" length="76">Use the breathing device ten times an hour while awake to prevent pneumonia.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="128" length="68">Take acetaminophen on a schedule, and oxycodone only if you need it.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="0" length="11">Your wrist:</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="12" length="52">Keep the splint dry and your hand raised on pillows.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="65" length="69">The hand surgeon will decide next week whether you need an operation.</sentence>
            <sentence id="12" paragraph_id="3" start_char_index="0" length="21">Preventing infection:</sentence>
            <sentence id="13" paragraph_id="3" start_char_index="22" length="80">You are now at lifelong risk of sudden, severe infections from certain bacteria.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="103" length="73">You received pneumococcal, meningococcal and Hib vaccines before leaving.</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="177" length="99">Further meningococcal doses are due in 8 weeks, with boosters after that and a flu shot every year.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="277" length="57">Take penicillin V twice a day for at least the next year.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="335" length="122">For any temperature of 100.4 F or more, take the amoxicillin-clavulanate we gave you and go straight to an emergency room.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="458" length="37">Do not wait to see whether it passes.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="496" length="110">Get care the same day for any dog or cat bite, and see a travel clinic before visiting a country with malaria.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="607" length="57">Give a copy of this letter to your college health center.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="665" length="49">Carry the wallet card so that other doctors know.</sentence>
            <sentence id="22" paragraph_id="4" start_char_index="0" length="37">It was a pleasure taking care of you.</sentence>
            <sentence id="23" paragraph_id="4" start_char_index="38" length="16">Your Trauma Team</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-20">
        <clinical_specialty>General medicine</clinical_specialty>
        <patient_narrative>I passed out in the bathroom at night and was kept for two days. They did lots of heart tests. My father died suddenly at my age so I am worried. Was it my heart, and if not, what was it?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="146">Was it my heart, and if not, what was it?</phrase>
        </patient_question>
        <clinician_question>What caused his syncope, and was it cardiac?</clinician_question>
        <note_excerpt>
SUMMARY:
72M with BPH, HTN and hypothyroidism admitted after an unwitnessed fall with brief LOC.

# Syncope:
Occurred on getting up to void at 3 AM, with preceding lightheadedness and no palpitations. BP dropped from 138/80 supine to 96/58 standing, reproducing his symptoms. His doxazosin had been doubled four days earlier, and he also takes chlorthalidone. BUN/Cr of 32/1.1 suggested mild volume depletion. ECG, serial troponins and 48 hours of telemetry were unremarkable. TTE showed normal EF and no valvular disease or hypertrophy. No tongue biting or postictal period to suggest seizure. Overall this was felt to be medication-induced orthostasis rather than an arrhythmia. Given his family history, a 14-day patch monitor was placed as a precaution. Both agents were stopped, he received 2 L LR, and repeat vitals were normal.

# Scalp laceration:
Closed with four staples in the ED, to be removed in 7-10 days. CT head and C-spine were negative. Tetanus booster given.

# BPH:
Started finasteride; PVR 70 mL.
# Cardiac risk reduction:
LDL 131, and he agreed to begin atorvastatin 20 mg for prevention of heart disease.
# Dispo: Passed PT evaluation, home without services.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="8">SUMMARY:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="9" length="87">72M with BPH, HTN and hypothyroidism admitted after an unwitnessed fall with brief LOC.</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="0" length="10"># Syncope:</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="11" length="91">Occurred on getting up to void at 3 AM, with preceding lightheadedness and no palpitations.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="103" length="74">BP dropped from 138/80 supine to 96/58 standing, reproducing his symptoms.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="178" length="83">His doxazosin had been doubled four days earlier, and he also takes chlorthalidone.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="262" length="49">BUN/Cr of 32/1.1 suggested mild volume depletion.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="312" length="66">ECG, serial troponins and 48 hours of telemetry were unremarkable.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="379" length="60">TTE showed normal EF and no valvular disease or hypertrophy.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="440" length="56">No tongue biting or postictal period to suggest seizure.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="497" length="85">Overall this was felt to be medication-induced orthostasis rather than an arrhythmia.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="583" length="76">Given his family history, a 14-day patch monitor was placed as a precaution.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="660" length="76">Both agents were stopped, he received 2 L LR, and repeat vitals were normal.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="0" length="19"># Scalp laceration:</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="20" length="63">Closed with four staples in the ED, to be removed in 7-10 days.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="84" length="34">CT head and C-spine were negative.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="119" length="22">Tetanus booster given.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="0" length="6"># BPH:</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="7" length="31">Started finasteride; PVR 70 mL.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="39" length="25"># Cardiac risk reduction:</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="65" length="83">LDL 131, and he agreed to begin atorvastatin 20 mg for prevention of heart disease.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="149" length="53"># Dispo: Passed PT evaluation, home without services.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-21">
        <clinical_specialty>Rheumatology</clinical_specialty>
        <patient_narrative>I came in with headaches and a sore jaw and was put on a huge dose of prednisone. I cannot sleep and my sugars are all over the place. Then the biopsy came back normal. So why do I still have to take it?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="169">So why do I still have to take it?</phrase>
        </patient_question>
        <clinician_question>Why must she continue prednisone despite a negative temporal artery biopsy?</clinician_question>
        <note_excerpt>
This 76-year-old woman presented with a new right temporal headache, jaw claudication and two episodes of transient monocular vision loss. ESR was 98 and CRP 112. MRI of the brain showed only mild small vessel disease. Ophthalmology found normal discs and early cataracts. She was given methylprednisolone 1 g daily for three days, followed by prednisone 60 mg. Vascular surgery performed a right temporal artery biopsy on ___ without complication.

Her diabetes was harder to control on prednisone, and NPH 14 units was added each morning. Insomnia improved somewhat with melatonin. She was started on calcium, vitamin D and weekly alendronate. Hepatitis B serologies and QuantiFERON were negative. She will continue sertraline and losartan at her home doses.

Pathology showed no inflammation, but the disease can skip segments of the vessel and a negative sample does not exclude it. The specimen was also only 8 mm long, which lowers the yield. Ultrasound had shown a halo sign bilaterally, and her symptoms resolved within 48 hours of treatment. Rheumatology therefore remains confident in the diagnosis of giant cell arteritis. Stopping early would risk permanent blindness. A slow taper will begin in clinic, where tocilizumab will be considered to limit steroid exposure.

The sutures at the biopsy site will dissolve. A visiting nurse will review her insulin technique.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="138">This 76-year-old woman presented with a new right temporal headache, jaw claudication and two episodes of transient monocular vision loss.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="139" length="23">ESR was 98 and CRP 112.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="163" length="55">MRI of the brain showed only mild small vessel disease.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="219" length="53">Ophthalmology found normal discs and early cataracts.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="273" length="88">She was given methylprednisolone 1 g daily for three days, followed by prednisone 60 mg.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="362" length="86">Vascular surgery performed a right temporal artery biopsy on ___ without complication.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="0" length="90">Her diabetes was harder to control on prednisone, and NPH 14 units was added each morning.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="91" length="42">Insomnia improved somewhat with melatonin.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="134" length="61">She was started on calcium, vitamin D and weekly alendronate.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="196" length="53">Hepatitis B serologies and QuantiFERON were negative.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="250" length="60">She will continue sertraline and losartan at her home doses.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="0" length="124">Pathology showed no inflammation, but the disease can skip segments of the vessel and a negative sample does not exclude it.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="125" length="61">The specimen was also only 8 mm long, which lowers the yield.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="187" length="101">Ultrasound had shown a halo sign bilaterally, and her symptoms resolved within 48 hours of treatment.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="289" length="82">Rheumatology therefore remains confident in the diagnosis of giant cell arteritis.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="372" length="46">Stopping early would risk permanent blindness.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="419" length="98">A slow taper will begin in clinic, where tocilizumab will be considered to limit steroid exposure.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="0" length="45">The sutures at the biopsy site will dissolve.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="46" length="51">A visiting nurse will review her insulin technique.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-22">
        <clinical_specialty>Colorectal surgery</clinical_specialty>
        <patient_narrative>My wife had part of her colon out for cancer and was doing well for a few days. Then she was rushed back to surgery in the night and came out with a bag. What went wrong, and can the bag be undone?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="154">What went wrong, and can the bag be undone?</phrase>
        </patient_question>
        <clinician_question>Why did she need reoperation with a colostomy, and is it reversible?</clinician_question>
        <note_excerpt>
Ms. ___ underwent elective laparoscopic sigmoid colectomy for adenocarcinoma on ___. She was started on the enhanced recovery pathway and was walking on POD1. Nausea was treated with ondansetron and a scopolamine patch. On POD4 she developed fever to 102.2, HR 125 and diffuse abdominal tenderness. CT with rectal contrast showed free air and extravasation at the staple line. At emergent laparotomy, half of the anastomosis had separated and there was feculent peritonitis. The edges were dusky, suggesting poor blood supply as the cause. The tissue was too inflamed to rejoin, so it was taken down and an end colostomy created. She spent two nights in the SICU. Piperacillin-tazobactam was continued for four days after source control.

Recovery was slowed by an ileus requiring NG decompression. A PICC was placed and she received six days of TPN. The stoma began to function on ___ and diet was slowly advanced. The lower third of the midline wound was opened for a seroma and a VAC applied. She had a reversible rise in creatinine to 1.4 that responded to fluids.

She and her husband had three sessions with the ostomy nurse and can change the bag independently. Psychiatry saw her for low mood and started mirtazapine 7.5 mg. PT recommended home with services.

Final pathology was pT3N1a with negative margins. She will see oncology about adjuvant chemotherapy. Restoration of bowel continuity can be considered about three months after that is complete, provided endoscopy shows a healthy rectal stump. This would be another major operation, but she is considered a good candidate. Enoxaparin will continue through 28 days after surgery. VAC changes are Monday, Wednesday and Friday.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="84">Ms. ___ underwent elective laparoscopic sigmoid colectomy for adenocarcinoma on ___.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="85" length="73">She was started on the enhanced recovery pathway and was walking on POD1.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="159" length="60">Nausea was treated with ondansetron and a scopolamine patch.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="220" length="78">On POD4 she developed fever to 102.2, HR 125 and diffuse abdominal tenderness.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="299" length="77">CT with rectal contrast showed free air and extravasation at the staple line.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="377" length="97">At emergent laparotomy, half of the anastomosis had separated and there was feculent peritonitis.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="475" length="64">The edges were dusky, suggesting poor blood supply as the cause.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="540" length="89">The tissue was too inflamed to rejoin, so it was taken down and an end colostomy created.</sentence>
            <sentence id="9" paragraph_id="0" start_char_index="630" length="33">She spent two nights in the SICU.</sentence>
            <sentence id="10" paragraph_id="0" start_char_index="664" length="73">Piperacillin-tazobactam was continued for four days after source control.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="0" length="59">Recovery was slowed by an ileus requiring NG decompression.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="60" length="51">A PICC was placed and she received six days of TPN.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="112" length="64">The stoma began to function on ___ and diet was slowly advanced.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="177" length="79">The lower third of the midline wound was opened for a seroma and a VAC applied.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="257" length="72">She had a reversible rise in creatinine to 1.4 that responded to fluids.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="0" length="98">She and her husband had three sessions with the ostomy nurse and can change the bag independently.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="99" length="63">Psychiatry saw her for low mood and started mirtazapine 7.5 mg.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="163" length="34">PT recommended home with services.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="0" length="49">Final pathology was pT3N1a with negative margins.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="50" length="50">She will see oncology about adjuvant chemotherapy.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="101" length="141">Restoration of bowel continuity can be considered about three months after that is complete, provided endoscopy shows a healthy rectal stump.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="243" length="78">This would be another major operation, but she is considered a good candidate.</sentence>
            <sentence id="23" paragraph_id="3" start_char_index="322" length="55">Enoxaparin will continue through 28 days after surgery.</sentence>
            <sentence id="24" paragraph_id="3" start_char_index="378" length="45">VAC changes are Monday, Wednesday and Friday.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-23">
        <clinical_specialty>Neurology</clinical_specialty>
        <patient_narrative>I had my first ever seizure at work and was kept overnight. I deliver parcels for a living and have two small kids. What am I allowed to do now, and when can I drive?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="116">What am I allowed to do now, and when can I drive?</phrase>
        </patient_question>
        <clinician_question>What activity and driving restrictions apply after her seizure?</clinician_question>
        <note_excerpt>
You were admitted after a convulsion that lasted about two minutes. Your MRI was normal. Your EEG showed abnormal discharges over the left temporal lobe, which means that another event is more likely. We started levetiracetam 500 mg twice a day to prevent seizures. Tell us if it makes you irritable or low in mood. Your shoulder X-ray showed no fracture, and the bite on your tongue will heal by itself.

State law requires six months without an episode before you get behind the wheel again. Commercial licenses have stricter rules, so speak with occupational health before returning to your job. Do not swim alone, climb ladders or use heavy machinery. Cook on the back burners and stay away from open flames. Take showers instead of baths, and have another adult present when bathing your children. Walking, running and desk work are fine. Missed sleep, missed doses and alcohol all raise your risk.

Your iron level was a little low, and you can discuss this with your primary doctor. Please start folic acid 1 mg daily. The epilepsy clinic will call you with an appointment.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="67">You were admitted after a convulsion that lasted about two minutes.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="68" length="20">Your MRI was normal.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="89" length="111">Your EEG showed abnormal discharges over the left temporal lobe, which means that another event is more likely.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="201" length="64">We started levetiracetam 500 mg twice a day to prevent seizures.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="266" length="49">Tell us if it makes you irritable or low in mood.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="316" length="88">Your shoulder X-ray showed no fracture, and the bite on your tongue will heal by itself.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="0" length="87">State law requires six months without an episode before you get behind the wheel again.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="88" length="104">Commercial licenses have stricter rules, so speak with occupational health before returning to your job.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="193" length="56">Do not swim alone, climb ladders or use heavy machinery.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="250" length="56">Cook on the back burners and stay away from open flames.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="307" length="89">Take showers instead of baths, and have another adult present when bathing your children.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="397" length="40">Walking, running and desk work are fine.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="438" length="59">Missed sleep, missed doses and alcohol all raise your risk.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="0" length="84">Your iron level was a little low, and you can discuss this with your primary doctor.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="85" length="35">Please start folic acid 1 mg daily.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="121" length="54">The epilepsy clinic will call you with an appointment.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-24">
        <clinical_specialty>Critical care</clinical_specialty>
        <patient_narrative>My dad collapsed at the store and someone did CPR. It has been over a week and he has not woken up, but sometimes his eyes open and his arms jerk. The doctors want another meeting. Does the movement mean he is coming back?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="181">Does the movement mean he is coming back?</phrase>
        </patient_question>
        <clinician_question>What is his neurological prognosis, and do his movements indicate recovery?</clinician_question>
        <note_excerpt>
# Cardiac arrest:
66M with out-of-hospital VF arrest, estimated 10 minutes before CPR and 35 minutes to ROSC. Cath showed a 100% proximal LAD occlusion, treated with one DES. IABP was removed on [**Date**]. EF 30% with an akinetic apex; some recovery of function is possible. No further VT on amiodarone.

# Anoxic brain injury:
Temperature was held at 36 C for 24 hours. Off all sedation for six days he remains comatose, with absent pupillary and corneal reflexes. He does not follow commands and has no motor response to pain. The exam has been unchanged on three consecutive days. Intermittent eyelid opening and limb jerks are time-locked to bursts on an otherwise suppressed EEG and represent myoclonus, not purposeful activity. Levetiracetam and valproate were loaded. MRI showed diffuse cortical and basal ganglia diffusion restriction, and N20 responses were absent bilaterally on SSEP. NSE was 142 at 72 hours. Taken together, neurology sees no realistic chance of his regaining awareness or independence. A second attending reviewed the studies and agreed.

# Respiratory failure:
Remains on AC 450 x 18, PEEP 5, FiO2 40%. Sputum grew MSSA, treated with cefazolin for 7 days. Rib fractures from CPR noted without pneumothorax.

# Shock liver:
ALT peaked at 2900 and is recovering.

# Communication:
Daughter is the surrogate and has been updated daily. Chaplaincy and palliative care are following, with a second family meeting planned for [**Date**].
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="17"># Cardiac arrest:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="18" length="91">66M with out-of-hospital VF arrest, estimated 10 minutes before CPR and 35 minutes to ROSC.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="110" length="64">Cath showed a 100% proximal LAD occlusion, treated with one DES.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="175" length="31">IABP was removed on [**Date**].</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="207" length="68">EF 30% with an akinetic apex; some recovery of function is possible.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="276" length="28">No further VT on amiodarone.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="0" length="22"># Anoxic brain injury:</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="23" length="42">Temperature was held at 36 C for 24 hours.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="66" length="94">Off all sedation for six days he remains comatose, with absent pupillary and corneal reflexes.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="161" length="62">He does not follow commands and has no motor response to pain.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="224" length="54">The exam has been unchanged on three consecutive days.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="279" length="149">Intermittent eyelid opening and limb jerks are time-locked to bursts on an otherwise suppressed EEG and represent myoclonus, not purposeful activity.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="429" length="40">Levetiracetam and valproate were loaded.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="470" length="119">MRI showed diffuse cortical and basal ganglia diffusion restriction, and N20 responses were absent bilaterally on SSEP.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="590" length="24">NSE was 142 at 72 hours.</sentence>
            <sentence id="16" paragraph_id="1" start_char_index="615" length="94">Taken together, neurology sees no realistic chance of his regaining awareness or independence.</sentence>
            <sentence id="17" paragraph_id="1" start_char_index="710" length="51">A second attending reviewed the studies and agreed.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="0" length="22"># Respiratory failure:</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="23" length="41">Remains on AC 450 x 18, PEEP 5, FiO2 40%.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="65" length="52">Sputum grew MSSA, treated with cefazolin for 7 days.</sentence>
            <sentence id="21" paragraph_id="2" start_char_index="118" length="50">Rib fractures from CPR noted without pneumothorax.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="0" length="14"># Shock liver:</sentence>
            <sentence id="23" paragraph_id="3" start_char_index="15" length="37">ALT peaked at 2900 and is recovering.</sentence>
            <sentence id="24" paragraph_id="4" start_char_index="0" length="16"># Communication:</sentence>
            <sentence id="25" paragraph_id="4" start_char_index="17" length="53">Daughter is the surrogate and has been updated daily.</sentence>
            <sentence id="26" paragraph_id="4" start_char_index="71" length="98">Chaplaincy and palliative care are following, with a second family meeting planned for [**Date**].</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-25">
        <clinical_specialty>Gynecology</clinical_specialty>
        <patient_narrative>I went to the ER with pain on one side, seven weeks pregnant, and ended up losing the pregnancy and a tube. A friend of mine had the same thing and only got a shot. Why couldn't I have had the shot instead of surgery?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="165">Why couldn't I have had the shot instead of surgery?</phrase>
        </patient_question>
        <clinician_question>Why was her ectopic pregnancy treated surgically rather than with methotrexate?</clinician_question>
        <note_excerpt>
33yo G2P1 at 7w2d by LMP p/w acute RLQ pain and spotting. hCG 11,400; TVUS w/ empty uterus, 4.1 cm R adnexal mass w/ cardiac activity, and moderate complex free fluid. In ED became tachy to 120s w/ rebound, Hct 34 -&gt; 27. Not a MTX candidate given the above and c/f rupture. Medical mgmt takes days-wks to work and would not control active bleeding. Urgent laparoscopy confirmed a ruptured R tube w/ 700 cc hemoperitoneum. Tube not salvageable, R salpingectomy performed. L tube and both ovaries appeared normal.

Post-op course uncomplicated. Pain treated w/ ketorolac then PO ibuprofen/APAP. Hct stable at 25, asymptomatic, d/c on PO iron. Rh neg, RhoGAM shot given. SW saw pt re: pregnancy loss. Advised early US in any future pregnancy. Pelvic rest x2 wks, f/u ___.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="57">33yo G2P1 at 7w2d by LMP p/w acute RLQ pain and spotting.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="58" length="109">hCG 11,400; TVUS w/ empty uterus, 4.1 cm R adnexal mass w/ cardiac activity, and moderate complex free fluid.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="168" length="52">In ED became tachy to 120s w/ rebound, Hct 34 -&gt; 27.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="221" length="52">Not a MTX candidate given the above and c/f rupture.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="274" length="74">Medical mgmt takes days-wks to work and would not control active bleeding.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="349" length="72">Urgent laparoscopy confirmed a ruptured R tube w/ 700 cc hemoperitoneum.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="422" length="48">Tube not salvageable, R salpingectomy performed.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="471" length="40">L tube and both ovaries appeared normal.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="0" length="29">Post-op course uncomplicated.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="30" length="49">Pain treated w/ ketorolac then PO ibuprofen/APAP.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="80" length="47">Hct stable at 25, asymptomatic, d/c on PO iron.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="128" length="26">Rh neg, RhoGAM shot given.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="155" length="29">SW saw pt re: pregnancy loss.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="185" length="41">Advised early US in any future pregnancy.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="227" length="28">Pelvic rest x2 wks, f/u ___.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-26">
        <clinical_specialty>Pediatrics</clinical_specialty>
        <patient_narrative>My daughter is eight and was admitted for her asthma again. We came home with different inhalers from the ones we had and I am mixed up about which is which. What should I give her every day and what is for attacks?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="158">What should I give her every day and what is for attacks?</phrase>
        </patient_question>
        <clinician_question>What is her maintenance and rescue inhaler regimen after discharge?</clinician_question>
        <note_excerpt>
An 8-year-old girl with asthma and peanut allergy was admitted with an exacerbation triggered by a cold. In the emergency department she received three albuterol-ipratropium nebulizers, dexamethasone and IV magnesium. She needed continuous albuterol in the PICU for 14 hours. A chest film showed hyperinflation without pneumonia. She came off oxygen on the second day and slept through the night without desaturation.

This is her third admission in a year, so pulmonology recommended stepping up her controller. Fluticasone was discontinued. In its place she will take budesonide-formoterol 80/4.5, one puff morning and evening with a spacer, even when well. The same device is to be used for cough or wheeze, one puff at a time, up to eight puffs in total per day. She should rinse her mouth after the scheduled doses. If that does not relieve her symptoms she should be brought to the emergency department. Albuterol is no longer her routine reliever. Her technique was checked by a respiratory therapist.

There is mold in the family's bathroom, and social work wrote to the landlord. Her father smokes outdoors and accepted a quitline referral. Her epinephrine autoinjector had expired and was refilled. She takes cetirizine every day in the spring. Influenza vaccine was given before discharge. She may return to school on Monday.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="104">An 8-year-old girl with asthma and peanut allergy was admitted with an exacerbation triggered by a cold.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="105" length="112">In the emergency department she received three albuterol-ipratropium nebulizers, dexamethasone and IV magnesium.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="218" length="57">She needed continuous albuterol in the PICU for 14 hours.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="276" length="53">A chest film showed hyperinflation without pneumonia.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="330" length="87">She came off oxygen on the second day and slept through the night without desaturation.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="0" length="93">This is her third admission in a year, so pulmonology recommended stepping up her controller.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="94" length="29">Fluticasone was discontinued.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="124" length="116">In its place she will take budesonide-formoterol 80/4.5, one puff morning and evening with a spacer, even when well.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="241" length="106">The same device is to be used for cough or wheeze, one puff at a time, up to eight puffs in total per day.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="348" length="53">She should rinse her mouth after the scheduled doses.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="402" length="88">If that does not relieve her symptoms she should be brought to the emergency department.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="491" length="44">Albuterol is no longer her routine reliever.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="536" length="53">Her technique was checked by a respiratory therapist.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="0" length="78">There is mold in the family's bathroom, and social work wrote to the landlord.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="79" length="60">Her father smokes outdoors and accepted a quitline referral.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="140" length="58">Her epinephrine autoinjector had expired and was refilled.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="199" length="45">She takes cetirizine every day in the spring.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="245" length="45">Influenza vaccine was given before discharge.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="291" length="35">She may return to school on Monday.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-27">
        <clinical_specialty>Oncology</clinical_specialty>
        <patient_narrative>I am on immunotherapy for melanoma and have been so exhausted I could not get off the couch. In the hospital my salt was low and they started me on hydrocortisone. I assumed the cancer had spread. Is this from the cancer or the treatment, and will I always need these pills?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="197">Is this from the cancer or the treatment, and will I always need these pills?</phrase>
        </patient_question>
        <clinician_question>Is his adrenal insufficiency related to immunotherapy, and is hydrocortisone needed permanently?</clinician_question>
        <note_excerpt>
ONCOLOGIC HISTORY:
Stage IV BRAF wild-type melanoma with lung metastases, diagnosed ___ after excision of a back lesion. He has had three cycles of ipilimumab/nivolumab, most recently 2 weeks ago. Treatment was previously complicated by a grade 1 rash.

HOSPITAL COURSE:
# Fatigue, hyponatremia:
Presented with 10 days of lethargy, headache and nausea, BP 92/60 and Na 124. Infectious workup was negative and empiric cefepime was stopped at 48 hours. AM cortisol was 0.8 with an undetectable ACTH. MRI showed a diffusely enlarged, enhancing pituitary and no metastases, consistent with checkpoint inhibitor hypophysitis. Visual fields were full. He improved within a day of stress-dose steroids, and Na corrected to 135 over 72 hours. Endocrine explained that this axis rarely recovers and he should expect lifelong replacement, currently 15 mg on waking and 5 mg in the afternoon. He was taught sick-day dosing and given an emergency injection kit.

# Melanoma:
Restaging CT showed that the lung lesions have shrunk by about 40%. The adrenal glands and liver were unremarkable. Timing of the next immunotherapy cycle will be decided by his oncologist.

# Rash:
Faint pruritic papules on the trunk, controlled with triamcinolone cream.
# Constipation:
Likely related to ondansetron, resolved with senna.
# HTN:
Lisinopril was held and may no longer be needed.
# OSA:
Used home CPAP.
# Prophylaxis:
Enoxaparin 40 mg daily while inpatient.

Code status: Full, confirmed. More than 30 minutes were spent coordinating discharge.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="18">ONCOLOGIC HISTORY:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="19" length="101">Stage IV BRAF wild-type melanoma with lung metastases, diagnosed ___ after excision of a back lesion.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="121" length="75">He has had three cycles of ipilimumab/nivolumab, most recently 2 weeks ago.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="197" length="55">Treatment was previously complicated by a grade 1 rash.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="16">HOSPITAL COURSE:</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="17" length="24"># Fatigue, hyponatremia:</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="42" length="77">Presented with 10 days of lethargy, headache and nausea, BP 92/60 and Na 124.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="120" length="76">Infectious workup was negative and empiric cefepime was stopped at 48 hours.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="197" length="46">AM cortisol was 0.8 with an undetectable ACTH.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="244" length="122">MRI showed a diffusely enlarged, enhancing pituitary and no metastases, consistent with checkpoint inhibitor hypophysitis.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="367" length="24">Visual fields were full.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="392" length="88">He improved within a day of stress-dose steroids, and Na corrected to 135 over 72 hours.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="481" length="146">Endocrine explained that this axis rarely recovers and he should expect lifelong replacement, currently 15 mg on waking and 5 mg in the afternoon.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="628" length="67">He was taught sick-day dosing and given an emergency injection kit.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="0" length="11"># Melanoma:</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="12" length="67">Restaging CT showed that the lung lesions have shrunk by about 40%.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="80" length="47">The adrenal glands and liver were unremarkable.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="128" length="73">Timing of the next immunotherapy cycle will be decided by his oncologist.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="0" length="7"># Rash:</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="8" length="73">Faint pruritic papules on the trunk, controlled with triamcinolone cream.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="82" length="15"># Constipation:</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="98" length="51">Likely related to ondansetron, resolved with senna.</sentence>
            <sentence id="23" paragraph_id="3" start_char_index="150" length="6"># HTN:</sentence>
            <sentence id="24" paragraph_id="3" start_char_index="157" length="48">Lisinopril was held and may no longer be needed.</sentence>
            <sentence id="25" paragraph_id="3" start_char_index="206" length="6"># OSA:</sentence>
            <sentence id="26" paragraph_id="3" start_char_index="213" length="15">Used home CPAP.</sentence>
            <sentence id="27" paragraph_id="3" start_char_index="229" length="14"># Prophylaxis:</sentence>
            <sentence id="28" paragraph_id="3" start_char_index="244" length="39">Enoxaparin 40 mg daily while inpatient.</sentence>
            <sentence id="29" paragraph_id="4" start_char_index="0" length="29">Code status: Full, confirmed.</sentence>
            <sentence id="30" paragraph_id="4" start_char_index="30" length="55">More than 30 minutes were spent coordinating discharge.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-28">
        <clinical_specialty>Psychiatry</clinical_specialty>
        <patient_narrative>My mother has depression and stopped eating and speaking. The hospital gave her shock treatments, which I agreed to, but my aunt says that was barbaric and they should have tried more pills. Why did they choose that, and did it help?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="191">Why did they choose that, and did it help?</phrase>
        </patient_question>
        <clinician_question>Why was electroconvulsive therapy used, and how did she respond?</clinician_question>
        <note_excerpt>
LEGAL:
The patient was admitted on an involuntary basis, later converted to voluntary status. Her son, as health care agent, consented to treatment while she lacked capacity.

PSYCHIATRIC:
She is a 71-year-old with recurrent major depression who arrived mute and rigid with posturing, meeting criteria for catatonia. This episode had already failed to respond to adequate trials of sertraline and of venlafaxine with aripiprazole. Lorazepam was raised to 12 mg daily with only fleeting benefit. Given the danger of further delay, ECT was recommended as the fastest and most effective option. A second psychiatrist concurred. Bitemporal treatments were given three times weekly under methohexital and succinylcholine. After the fourth she began to talk and feed herself. Rigidity resolved by the sixth. Side effects were limited to headache and patchy memory for the weeks of the admission. Nortriptyline was started, with a level of 88.

MEDICAL:
She had lost 9 kg and was refusing nearly all food and fluid, with Na 151 on arrival. Electrolytes were monitored daily for refeeding syndrome and thiamine was given. MRI brain, EEG, B12 and TSH were unrevealing. A loose molar was extracted by the dental service.

PSYCHOSOCIAL:
She has lived alone since she was widowed two years ago. In the later weeks she went to art therapy and a grief group. Her son will help fill her pill box and has arranged a home aide.

CONDITION AT DISCHARGE:
After ten sessions her depression was in remission, with MADRS down from 46 to 7. She denied suicidal thoughts and completed a safety plan. She will follow up with Dr. ___ on ___.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="6">LEGAL:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="7" length="86">The patient was admitted on an involuntary basis, later converted to voluntary status.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="94" length="80">Her son, as health care agent, consented to treatment while she lacked capacity.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="12">PSYCHIATRIC:</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="13" length="127">She is a 71-year-old with recurrent major depression who arrived mute and rigid with posturing, meeting criteria for catatonia.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="141" length="113">This episode had already failed to respond to adequate trials of sertraline and of venlafaxine with aripiprazole.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="255" length="63">Lorazepam was raised to 12 mg daily with only fleeting benefit.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="319" length="96">Given the danger of further delay, ECT was recommended as the fastest and most effective option.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="416" length="32">A second psychiatrist concurred.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="449" length="91">Bitemporal treatments were given three times weekly under methohexital and succinylcholine.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="541" length="52">After the fourth she began to talk and feed herself.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="594" length="31">Rigidity resolved by the sixth.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="626" length="87">Side effects were limited to headache and patchy memory for the weeks of the admission.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="714" length="46">Nortriptyline was started, with a level of 88.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="0" length="8">MEDICAL:</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="9" length="85">She had lost 9 kg and was refusing nearly all food and fluid, with Na 151 on arrival.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="95" length="80">Electrolytes were monitored daily for refeeding syndrome and thiamine was given.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="176" length="45">MRI brain, EEG, B12 and TSH were unrevealing.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="222" length="50">A loose molar was extracted by the dental service.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="0" length="13">PSYCHOSOCIAL:</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="14" length="56">She has lived alone since she was widowed two years ago.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="71" length="61">In the later weeks she went to art therapy and a grief group.</sentence>
            <sentence id="23" paragraph_id="3" start_char_index="133" length="65">Her son will help fill her pill box and has arranged a home aide.</sentence>
            <sentence id="24" paragraph_id="4" start_char_index="0" length="23">CONDITION AT DISCHARGE:</sentence>
            <sentence id="25" paragraph_id="4" start_char_index="24" length="81">After ten sessions her depression was in remission, with MADRS down from 46 to 7.</sentence>
            <sentence id="26" paragraph_id="4" start_char_index="106" length="57">She denied suicidal thoughts and completed a safety plan.</sentence>
            <sentence id="27" paragraph_id="4" start_char_index="164" length="39">She will follow up with Dr. ___ on ___.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-29">
        <clinical_specialty>Vascular surgery</clinical_specialty>
        <patient_narrative>I had an operation to clean out the artery in my neck. Since then my tongue goes off to one side and I slur a bit. They sent me home anyway. Did I have a stroke during the operation?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="141">Did I have a stroke during the operation?</phrase>
        </patient_question>
        <clinician_question>Are his tongue deviation and slurred speech due to a perioperative stroke?</clinician_question>
        <note_excerpt>
68M with 80% left ICA stenosis and a TIA ten days earlier, admitted for endarterectomy to reduce his risk of stroke. He underwent left CEA with bovine patch on [**Date**]. The bifurcation was high and needed prolonged retraction for exposure. EBL was 100 mL. Nicardipine was needed for six hours to keep SBP under 140.

In the PACU he was noted to have leftward tongue deviation and mild dysarthria, and a code stroke was called. Limb strength, language and facial movement were entirely normal. MRI showed no acute infarct and CTA showed a widely patent repair. Neurology attributed the findings to a stretch injury of the hypoglossal nerve, which usually recovers within three months. He was cleared for a regular diet by speech therapy.

The neck drain was removed on POD1, with no hematoma. He needed one straight catheterization and then voided on his own. An episode of asymptomatic bradycardia to 48 led to halving of his atenolol. His right carotid has a 40% stenosis that will be followed yearly. He went home on POD2. He should call for severe headache, neck swelling or fever. Duplex and an office visit are booked in one month.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="116">68M with 80% left ICA stenosis and a TIA ten days earlier, admitted for endarterectomy to reduce his risk of stroke.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="117" length="54">He underwent left CEA with bovine patch on [**Date**].</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="172" length="70">The bifurcation was high and needed prolonged retraction for exposure.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="243" length="15">EBL was 100 mL.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="259" length="59">Nicardipine was needed for six hours to keep SBP under 140.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="0" length="109">In the PACU he was noted to have leftward tongue deviation and mild dysarthria, and a code stroke was called.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="110" length="65">Limb strength, language and facial movement were entirely normal.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="176" length="66">MRI showed no acute infarct and CTA showed a widely patent repair.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="243" length="123">Neurology attributed the findings to a stretch injury of the hypoglossal nerve, which usually recovers within three months.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="367" length="52">He was cleared for a regular diet by speech therapy.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="0" length="53">The neck drain was removed on POD1, with no hematoma.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="54" length="66">He needed one straight catheterization and then voided on his own.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="121" length="76">An episode of asymptomatic bradycardia to 48 led to halving of his atenolol.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="198" length="66">His right carotid has a 40% stenosis that will be followed yearly.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="265" length="21">He went home on POD2.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="287" length="59">He should call for severe headache, neck swelling or fever.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="347" length="51">Duplex and an office visit are booked in one month.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="example-30">
        <clinical_specialty>General medicine</clinical_specialty>
        <patient_narrative>I was admitted for a skin infection on my leg, and my blood was found to be far too thin. I have been on the same warfarin dose for six years with no trouble. What made it go so high, and what dose do I take now?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="159">What made it go so high, and what dose do I take now?</phrase>
        </patient_question>
        <clinician_question>Why was her INR elevated, and what warfarin dose should she take now?</clinician_question>
        <note_excerpt>
63F with a mechanical mitral valve, lymphedema and T2DM presenting with left leg redness and gum bleeding.

# Cellulitis:
Urgent care had prescribed TMP-SMX six days before admission. Erythema continued to spread, and she arrived with T 100.9 and WBC elevated to 14. No abscess or DVT on ultrasound. She improved on high-dose cefazolin and will finish cephalexin on ___. Tinea pedis, the likely portal of entry, was treated with topical terbinafine.

# Coagulopathy:
INR was 8.7 on arrival (goal 2.5-3.5). This was attributed to the outpatient sulfa antibiotic inhibiting warfarin metabolism, compounded by poor intake while ill. Hgb was stable at 12.1 and the oozing stopped with pressure. She received vitamin K 1 mg PO and two doses were held. With the interacting drug gone, she was put back on her usual 5 mg nightly, and the level was 2.8 at discharge.

# Hyperkalemia:
K was high at 5.7 without ECG changes, likely from trimethoprim plus spironolactone. It normalized after both were held.
# T2DM:
She should take her usual dose of metformin.

Transitional issues:
- Anticoagulation clinic will recheck in 3 days and adjust from there.
- Avoid TMP-SMX in future if there is an alternative.
- Resume spironolactone if K is under 5 next week.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="106">63F with a mechanical mitral valve, lymphedema and T2DM presenting with left leg redness and gum bleeding.</sentence>
            <sentence id="2" paragraph_id="1" start_char_index="0" length="13"># Cellulitis:</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="14" length="61">Urgent care had prescribed TMP-SMX six days before admission.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="76" length="82">Erythema continued to spread, and she arrived with T 100.9 and WBC elevated to 14.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="159" length="32">No abscess or DVT on ultrasound.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="192" length="70">She improved on high-dose cefazolin and will finish cephalexin on ___.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="263" length="78">Tinea pedis, the likely portal of entry, was treated with topical terbinafine.</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="0" length="15"># Coagulopathy:</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="16" length="38">INR was 8.7 on arrival (goal 2.5-3.5).</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="55" length="123">This was attributed to the outpatient sulfa antibiotic inhibiting warfarin metabolism, compounded by poor intake while ill.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="179" length="60">Hgb was stable at 12.1 and the oozing stopped with pressure.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="240" length="55">She received vitamin K 1 mg PO and two doses were held.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="296" length="111">With the interacting drug gone, she was put back on her usual 5 mg nightly, and the level was 2.8 at discharge.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="0" length="15"># Hyperkalemia:</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="16" length="84">K was high at 5.7 without ECG changes, likely from trimethoprim plus spironolactone.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="101" length="35">It normalized after both were held.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="137" length="7"># T2DM:</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="145" length="44">She should take her usual dose of metformin.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="0" length="20">Transitional issues:</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="21" length="70">- Anticoagulation clinic will recheck in 3 days and adjust from there.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="92" length="53">- Avoid TMP-SMX in future if there is an alternative.</sentence>
            <sentence id="22" paragraph_id="4" start_char_index="146" length="50">- Resume spironolactone if K is under 5 next week.</sentence>
        </note_excerpt_sentences>
    </case>
</annotations>
