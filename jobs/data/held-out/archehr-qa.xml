<?xml version='1.0' encoding='UTF-8'?>
<annotations>
    <case id="held-out-1">
        <patient_narrative>My dad has been on amiodarone for his heart rhythm for three years and it worked great. He went in short of breath, we were told pneumonia, and now he's home on steroids and the amiodarone is gone. Why would they take away the one heart pill that was working? I'm scared the afib will come back.</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="198">Why would they take away the one heart pill that was working?</phrase>
        </patient_question>
        <clinician_question>Why was his amiodarone discontinued?</clinician_question>
        <note_excerpt>
Brief Hospital Course:
78M with paroxysmal AF, CAD s/p remote PCI and CKD3 who presented with 6 weeks of progressive DOE and dry cough.

# Hypoxemic respiratory failure:
He required 4L NC on arrival. He was initially covered for CAP with ceftriaxone/doxycycline but had not improved after 72h. HRCT showed bilateral ground-glass and high-attenuation peripheral consolidations, along with a hyperdense liver. BAL had abundant foamy macrophages, with negative bacterial, fungal and PJP studies. BNP was 88 and he appeared euvolemic, making CHF unlikely. Pulmonary felt the overall picture was most c/w drug-induced pneumonitis from long-term amiodarone (400 mg daily). The drug was stopped and should not be rechallenged, given the risk of irreversible fibrosis. Prednisone 40 mg was started with a slow taper planned, and he was weaned to RA by HD8.

# Paroxysmal AF:
He remained in sinus rhythm on telemetry. Apixaban was continued for CHA2DS2-VASc of 4. He will wear a 14-day heart monitor after discharge.

# CKD: Cr remained at baseline 1.4-1.6.
# CAD: Continued atorvastatin.
# Deconditioning: Seen by PT, who recommended home services.

TRANSITIONAL ISSUES:
Continue atovaquone for PJP ppx while on prednisone 20 mg or more. Pills were blister-packed at the family's request.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="22">Brief Hospital Course:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="23" length="112">78M with paroxysmal AF, CAD s/p remote PCI and CKD3 who presented with 6 weeks of progressive DOE and dry cough.</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="0" length="32"># Hypoxemic respiratory failure:</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="33" length="29">He required 4L NC on arrival.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="63" length="93">He was initially covered for CAP with ceftriaxone/doxycycline but had not improved after 72h.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="157" length="113">HRCT showed bilateral ground-glass and high-attenuation peripheral consolidations, along with a hyperdense liver.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="271" length="84">BAL had abundant foamy macrophages, with negative bacterial, fungal and PJP studies.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="356" length="58">BNP was 88 and he appeared euvolemic, making CHF unlikely.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="415" length="114">Pulmonary felt the overall picture was most c/w drug-induced pneumonitis from long-term amiodarone (400 mg daily).</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="530" length="93">The drug was stopped and should not be rechallenged, given the risk of irreversible fibrosis.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="624" length="87">Prednisone 40 mg was started with a slow taper planned, and he was weaned to RA by HD8.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="0" length="16"># Paroxysmal AF:</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="17" length="41">He remained in sinus rhythm on telemetry.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="59" length="45">Apixaban was continued for CHA2DS2-VASc of 4.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="105" length="52">He will wear a 14-day heart monitor after discharge.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="0" length="39"># CKD: Cr remained at baseline 1.4-1.6.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="40" length="30"># CAD: Continued atorvastatin.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="71" length="60"># Deconditioning: Seen by PT, who recommended home services.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="0" length="20">TRANSITIONAL ISSUES:</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="21" length="66">Continue atovaquone for PJP ppx while on prednisone 20 mg or more.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="88" length="50">Pills were blister-packed at the family's request.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-2">
        <patient_narrative>I had what was supposed to be a simple gallbladder operation and was back in the hospital five days later in agony. They put a tube in my side and then did a scope down my throat. Why did I need a stent if the gallbladder was already out? Nobody explained it in a way I could follow.</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="180">Why did I need a stent if the gallbladder was already out?</phrase>
        </patient_question>
        <clinician_question>Why was a biliary stent placed after her cholecystectomy?</clinician_question>
        <note_excerpt>
The patient is a 46 year old woman who returned on POD5 from an elective laparoscopic cholecystectomy with worsening abdominal pain and nausea. She was admitted to the acute care surgery service and made NPO. CT demonstrated a 7 cm fluid collection in the gallbladder fossa tracking along the liver. Interventional radiology placed a percutaneous drain, which returned 300 cc of frank bile. HIDA scan confirmed ongoing extravasation of tracer. On HD3 she went for ERCP, where contrast was seen escaping from the cystic duct stump. A sphincterotomy was made and a 10 Fr plastic stent was left in the CBD to divert flow into the duodenum and allow the leak to seal. Drain output fell from 250 cc to under 10 cc a day over the next 72 hours and became serous.

Neuro: Pain was controlled with IV hydromorphone and later oral agents.
CV: She remained hemodynamically stable.
Pulm: Incentive spirometry and early ambulation were encouraged.
GI/FEN: Diet was advanced to regular, which she tolerated.
ID: She completed four days of piperacillin-tazobactam.
Heme: Subcutaneous heparin was given for prophylaxis.

Pathology from her gallbladder returned as chronic cholecystitis with cholelithiasis, without dysplasia. Her laparoscopic incisions were healing well. The drain was pulled on the morning of discharge. She will have a repeat ERCP in 6 weeks for stent removal. She was discharged home in good condition and voiced understanding of the plan.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="143">The patient is a 46 year old woman who returned on POD5 from an elective laparoscopic cholecystectomy with worsening abdominal pain and nausea.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="144" length="64">She was admitted to the acute care surgery service and made NPO.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="209" length="90">CT demonstrated a 7 cm fluid collection in the gallbladder fossa tracking along the liver.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="300" length="90">Interventional radiology placed a percutaneous drain, which returned 300 cc of frank bile.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="391" length="52">HIDA scan confirmed ongoing extravasation of tracer.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="444" length="86">On HD3 she went for ERCP, where contrast was seen escaping from the cystic duct stump.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="531" length="132">A sphincterotomy was made and a 10 Fr plastic stent was left in the CBD to divert flow into the duodenum and allow the leak to seal.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="664" length="92">Drain output fell from 250 cc to under 10 cc a day over the next 72 hours and became serous.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="0" length="71">Neuro: Pain was controlled with IV hydromorphone and later oral agents.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="72" length="40">CV: She remained hemodynamically stable.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="113" length="64">Pulm: Incentive spirometry and early ambulation were encouraged.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="178" length="58">GI/FEN: Diet was advanced to regular, which she tolerated.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="237" length="55">ID: She completed four days of piperacillin-tazobactam.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="293" length="53">Heme: Subcutaneous heparin was given for prophylaxis.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="0" length="104">Pathology from her gallbladder returned as chronic cholecystitis with cholelithiasis, without dysplasia.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="105" length="45">Her laparoscopic incisions were healing well.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="151" length="49">The drain was pulled on the morning of discharge.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="201" length="57">She will have a repeat ERCP in 6 weeks for stent removal.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="259" length="79">She was discharged home in good condition and voiced understanding of the plan.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-3">
        <patient_narrative>My husband is 41 and was running 10Ks a month ago. He got a stomach bug, then his legs gave out, and he ended up on a breathing machine. He's in rehab now and can barely stand. Is he going to walk again, and how long will it take?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="177">Is he going to walk again, and how long will it take?</phrase>
        </patient_question>
        <clinician_question>What is his prognosis for regaining the ability to walk?</clinician_question>
        <note_excerpt>
41 y/o previously healthy man admitted with 4 days of ascending weakness and paresthesias, two weeks after a diarrheal illness. He was unable to walk into the ED and was areflexic on exam. MRI of the whole spine showed no cord compression. LP showed protein 142 with 2 WBC, supporting a diagnosis of Guillain-Barre syndrome. EMG/NCS showed a demyelinating pattern with little axonal loss, which is a favorable sign.

ICU course:
FVC fell to 14 mL/kg on HD2 and he was electively intubated. He received IVIG 2 g/kg over five days. Labile BPs from dysautonomia were managed without standing agents. He was treated for MSSA VAP with 7 days of cefazolin. Extubated HD11.

Floor course:
Strength plateaued in the second week and has since steadily improved, with hip flexors going from 1/5 to 3/5. At discharge he can stand for 30 seconds with two-person assist but is not yet taking steps. Burning pain in the legs responded to gabapentin. He passed a video swallow and the feeding tube was removed. At a family meeting we explained that about 80% of patients ambulate independently by six months, although having needed ventilation predicts a slower course. We expect him to regain independent mobility over 6-12 months. Some fatigue, distal numbness or foot weakness may persist. He was accepted to acute inpatient rehab for 3 hours of therapy daily. His wife was given paperwork for long-term leave from his job. Neuromuscular clinic f/u is in 8 weeks.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="127">41 y/o previously healthy man admitted with 4 days of ascending weakness and paresthesias, two weeks after a diarrheal illness.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="128" length="60">He was unable to walk into the ED and was areflexic on exam.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="189" length="50">MRI of the whole spine showed no cord compression.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="240" length="84">LP showed protein 142 with 2 WBC, supporting a diagnosis of Guillain-Barre syndrome.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="325" length="90">EMG/NCS showed a demyelinating pattern with little axonal loss, which is a favorable sign.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="0" length="11">ICU course:</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="12" length="60">FVC fell to 14 mL/kg on HD2 and he was electively intubated.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="73" length="39">He received IVIG 2 g/kg over five days.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="113" length="66">Labile BPs from dysautonomia were managed without standing agents.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="180" length="53">He was treated for MSSA VAP with 7 days of cefazolin.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="234" length="15">Extubated HD11.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="0" length="13">Floor course:</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="14" length="110">Strength plateaued in the second week and has since steadily improved, with hip flexors going from 1/5 to 3/5.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="125" length="92">At discharge he can stand for 30 seconds with two-person assist but is not yet taking steps.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="218" length="49">Burning pain in the legs responded to gabapentin.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="268" length="59">He passed a video swallow and the feeding tube was removed.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="328" length="158">At a family meeting we explained that about 80% of patients ambulate independently by six months, although having needed ventilation predicts a slower course.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="487" length="62">We expect him to regain independent mobility over 6-12 months.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="550" length="59">Some fatigue, distal numbness or foot weakness may persist.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="610" length="70">He was accepted to acute inpatient rehab for 3 hours of therapy daily.</sentence>
            <sentence id="21" paragraph_id="2" start_char_index="681" length="62">His wife was given paperwork for long-term leave from his job.</sentence>
            <sentence id="22" paragraph_id="2" start_char_index="744" length="39">Neuromuscular clinic f/u is in 8 weeks.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-4">
        <patient_narrative>I've been on lithium for over twenty years. After my shoulder surgery I was so thirsty I could have screamed, then I got confused and they kept me almost a week. They kept talking about diabetes but my sugar has always been fine. Do I have diabetes now, and what made me so thirsty?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="230">Do I have diabetes now, and what made me so thirsty?</phrase>
        </patient_question>
        <clinician_question>What caused her excessive thirst, and does she have diabetes mellitus?</clinician_question>
        <note_excerpt>
HOSPITAL COURSE BY PROBLEM
1. Rotator cuff tear. She underwent open right rotator cuff repair without intraoperative complication. She is to remain in a sling for six weeks.

2. Hypernatremia. While NPO and drowsy postoperatively she could not keep up her usual 5-6 L of water a day, and Na climbed to 157. She became disoriented on POD2 and was transferred to medicine. UOP was 6.5 L/24h with Uosm 130, which did not rise after DDAVP. Renal diagnosed nephrogenic diabetes insipidus, a failure of the kidneys to concentrate urine, from 22 years of lithium exposure. Fingersticks were 90-120, UA had no glucose and A1c was 5.3%, excluding DM. The free water deficit was replaced with D5W over three days, with Na 142 and mentation at baseline by discharge. Amiloride 5 mg daily was started to reduce the polyuria.

3. Bipolar I disorder. Lithium level was 0.7 on admission. Psychiatry saw her and found no evidence of mania or depression. Any change of mood stabilizer was deferred to her outpatient psychiatrist.

4. Hypothyroidism. Home levothyroxine was continued.

5. Health maintenance. She has a family history of diabetes in her mother and is overdue for lipid screening. BMP and lithium level are to be drawn in one week.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="26">HOSPITAL COURSE BY PROBLEM</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="27" length="21">1. Rotator cuff tear.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="49" length="81">She underwent open right rotator cuff repair without intraoperative complication.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="131" length="42">She is to remain in a sling for six weeks.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="17">2. Hypernatremia.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="18" length="113">While NPO and drowsy postoperatively she could not keep up her usual 5-6 L of water a day, and Na climbed to 157.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="132" length="63">She became disoriented on POD2 and was transferred to medicine.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="196" length="64">UOP was 6.5 L/24h with Uosm 130, which did not rise after DDAVP.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="261" length="129">Renal diagnosed nephrogenic diabetes insipidus, a failure of the kidneys to concentrate urine, from 22 years of lithium exposure.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="391" length="75">Fingersticks were 90-120, UA had no glucose and A1c was 5.3%, excluding DM.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="467" length="113">The free water deficit was replaced with D5W over three days, with Na 142 and mentation at baseline by discharge.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="581" length="56">Amiloride 5 mg daily was started to reduce the polyuria.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="0" length="22">3. Bipolar I disorder.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="23" length="35">Lithium level was 0.7 on admission.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="59" length="64">Psychiatry saw her and found no evidence of mania or depression.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="124" length="74">Any change of mood stabilizer was deferred to her outpatient psychiatrist.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="0" length="18">4. Hypothyroidism.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="19" length="33">Home levothyroxine was continued.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="0" length="22">5. Health maintenance.</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="23" length="86">She has a family history of diabetes in her mother and is overdue for lipid screening.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="110" length="50">BMP and lithium level are to be drawn in one week.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-5">
        <patient_narrative>I planned a natural birth and I woke up in intensive care without a uterus. I'm 33 and we wanted more kids. I know I bled a lot but I keep going over it. Was there really nothing else they could have tried before doing a hysterectomy?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="154">Was there really nothing else they could have tried before doing a hysterectomy?</phrase>
        </patient_question>
        <clinician_question>What measures were attempted to control her hemorrhage before hysterectomy?</clinician_question>
        <note_excerpt>
33 yo G2P1 at 39w4d admitted in spontaneous labor, desiring TOLAC. Pregnancy was notable for diet-controlled GDM and GBS colonization, for which she received intrapartum penicillin. She had a VBAC of a vigorous 3,720 g infant, Apgars 8 and 9.

The placenta failed to separate after 30 minutes and was removed manually in fragments, followed by brisk bleeding. Bimanual massage, oxytocin, methylergonovine, carboprost x2, misoprostol and TXA were given with no sustained effect. In the OR, US-guided curettage was done and a Bakri balloon inflated, but she lost a further 900 cc around it within 20 min. UAE was considered, however she was too unstable for transport to IR (SBP 60s on pressors). At laparotomy, bilateral O'Leary ligation and a B-Lynch suture failed to achieve hemostasis. With EBL at 4.5 L and evolving DIC, two attendings agreed to proceed with supracervical hysterectomy as a life-saving measure. Both ovaries were conserved. In total she received 8u pRBC, 6u FFP, 1 plt and 2 cryo.

She was taken to the ICU intubated and was extubated the next morning. Coags normalized and Hct was stable at 26. Foley was removed POD2. She tried breastfeeding and was seen by lactation for delayed milk production. Pathology showed placenta increta at the prior cesarean scar, which had not been apparent on antenatal imaging. Social work met with her to offer support around the birth and loss of fertility.

She went home POD5 on oral iron. As the cervix remains after this type of hysterectomy, she should continue routine Pap screening. 2-hour GTT is due at 6 weeks postpartum.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="66">33 yo G2P1 at 39w4d admitted in spontaneous labor, desiring TOLAC.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="67" length="114">Pregnancy was notable for diet-controlled GDM and GBS colonization, for which she received intrapartum penicillin.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="182" length="60">She had a VBAC of a vigorous 3,720 g infant, Apgars 8 and 9.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="115">The placenta failed to separate after 30 minutes and was removed manually in fragments, followed by brisk bleeding.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="116" length="117">Bimanual massage, oxytocin, methylergonovine, carboprost x2, misoprostol and TXA were given with no sustained effect.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="234" length="124">In the OR, US-guided curettage was done and a Bakri balloon inflated, but she lost a further 900 cc around it within 20 min.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="359" length="91">UAE was considered, however she was too unstable for transport to IR (SBP 60s on pressors).</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="451" length="92">At laparotomy, bilateral O'Leary ligation and a B-Lynch suture failed to achieve hemostasis.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="544" length="126">With EBL at 4.5 L and evolving DIC, two attendings agreed to proceed with supracervical hysterectomy as a life-saving measure.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="671" length="28">Both ovaries were conserved.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="700" length="56">In total she received 8u pRBC, 6u FFP, 1 plt and 2 cryo.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="0" length="70">She was taken to the ICU intubated and was extubated the next morning.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="71" length="42">Coags normalized and Hct was stable at 26.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="114" length="23">Foley was removed POD2.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="138" length="78">She tried breastfeeding and was seen by lactation for delayed milk production.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="217" length="111">Pathology showed placenta increta at the prior cesarean scar, which had not been apparent on antenatal imaging.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="329" length="81">Social work met with her to offer support around the birth and loss of fertility.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="0" length="32">She went home POD5 on oral iron.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="33" length="97">As the cervix remains after this type of hysterectomy, she should continue routine Pap screening.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="131" length="40">2-hour GTT is due at 6 weeks postpartum.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-6">
        <patient_narrative>Mom has melanoma and the immunotherapy was shrinking it. Then she got terrible diarrhea and was admitted for nine days. Her next infusion has been cancelled and she thinks they've given up on her. Will she be able to go back on her cancer treatment?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="197">Will she be able to go back on her cancer treatment?</phrase>
        </patient_question>
        <clinician_question>Can she resume immunotherapy for her melanoma?</clinician_question>
        <note_excerpt>
PRINCIPAL REASON FOR ADMISSION:
67F with metastatic melanoma (BRAF WT) s/p C3 ipilimumab/nivolumab, admitted with 10-12 watery stools daily.

# Diarrhea
C. diff, stool cx and O&amp;P were negative. Flex sig with biopsies confirmed grade 3 checkpoint inhibitor colitis. She had little response to methylpred 1 mg/kg x72h. After a single infliximab infusion, stools decreased to 2 formed BMs a day. She leaves on prednisone 60 mg, decreasing by 10 mg weekly.

# AKI
Prerenal from GI losses; Cr went from 1.7 to 0.8 with fluids.

# Melanoma
Diagnosed two years ago from a lesion on the upper back, with later spread to lung and liver. CT this admission showed about a 45% decrease in the size of target lesions. Per her primary oncologist, ipi will be permanently discontinued owing to the severity of this toxicity. Single-agent nivo may be reconsidered once symptoms are grade 1 or less and prednisone is at or below 10 mg/day. C4 has been cancelled, and the decision will be revisited in clinic in 6 weeks with restaging scans. She was counseled that colitis recurs in roughly a quarter to a third of those rechallenged.

# Cancer-related pain: Her home treatment with oxycodone was unchanged.
# Nutrition: Low-residue diet, which she will be able to liberalize in two weeks.
# Code status: Full, confirmed. Her daughter is her health care proxy.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="31">PRINCIPAL REASON FOR ADMISSION:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="32" length="108">67F with metastatic melanoma (BRAF WT) s/p C3 ipilimumab/nivolumab, admitted with 10-12 watery stools daily.</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="0" length="10"># Diarrhea</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="11" length="40">C. diff, stool cx and O&amp;P were negative.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="52" length="70">Flex sig with biopsies confirmed grade 3 checkpoint inhibitor colitis.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="123" length="51">She had little response to methylpred 1 mg/kg x72h.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="175" length="75">After a single infliximab infusion, stools decreased to 2 formed BMs a day.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="251" length="59">She leaves on prednisone 60 mg, decreasing by 10 mg weekly.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="0" length="5"># AKI</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="6" length="61">Prerenal from GI losses; Cr went from 1.7 to 0.8 with fluids.</sentence>
            <sentence id="11" paragraph_id="3" start_char_index="0" length="10"># Melanoma</sentence>
            <sentence id="12" paragraph_id="3" start_char_index="11" length="93">Diagnosed two years ago from a lesion on the upper back, with later spread to lung and liver.</sentence>
            <sentence id="13" paragraph_id="3" start_char_index="105" length="76">CT this admission showed about a 45% decrease in the size of target lesions.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="182" length="104">Per her primary oncologist, ipi will be permanently discontinued owing to the severity of this toxicity.</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="287" length="112">Single-agent nivo may be reconsidered once symptoms are grade 1 or less and prednisone is at or below 10 mg/day.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="400" length="100">C4 has been cancelled, and the decision will be revisited in clinic in 6 weeks with restaging scans.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="501" length="92">She was counseled that colitis recurs in roughly a quarter to a third of those rechallenged.</sentence>
            <sentence id="18" paragraph_id="4" start_char_index="0" length="71"># Cancer-related pain: Her home treatment with oxycodone was unchanged.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="72" length="81"># Nutrition: Low-residue diet, which she will be able to liberalize in two weeks.</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="154" length="31"># Code status: Full, confirmed.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="186" length="38">Her daughter is her health care proxy.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-7">
        <patient_narrative>Our 3 year old had a fever for a week with red eyes and a rash and got a long infusion in the hospital. Now we're supposed to give him aspirin every day. The bottle literally says not for children. Why does he need aspirin and how long does he have to take it?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="198">Why does he need aspirin and how long does he have to take it?</phrase>
        </patient_question>
        <clinician_question>Why was he prescribed aspirin, and for how long should it continue?</clinician_question>
        <note_excerpt>
This is a fully immunized 3-year-old boy who came in on day 7 of fever with conjunctival injection, cracked lips, swollen hands and a truncal rash. His parents had been giving children's ibuprofen every six hours without relief. CRP was 14 mg/dL, ESR 78 and albumin 2.9. Respiratory viral panel and rapid strep were negative. He met clinical criteria for Kawasaki disease.

He received IVIG 2 g/kg over 12 hours along with a short course of IV steroids. The infusion was paused once for chills and finished at a slower rate. He was afebrile from 18 hours afterward and did not need a second dose. Echocardiogram showed a small aneurysm of the LAD (z-score +3.1) with normal function. Platelets rose to 710 by discharge, as expected in this phase of the illness. Moderate-dose ASA was reduced to 40.5 mg once daily for its antiplatelet effect, to prevent thrombosis in the affected vessel. Cardiology advises continuing for at least 6-8 weeks, and beyond that until the coronaries measure normal. Repeat imaging at 1, 2 and 6 weeks will guide this.

He needed maintenance fluids for two days until he was drinking well. Child life helped him with blood draws. Peeling of the fingertips may occur and does not need treatment.

The family should call right away if he is exposed to flu or chickenpox, because of the risk of Reye syndrome on salicylates. Ibuprofen should be avoided since it blunts the platelet effect. MMR and varicella vaccines must be deferred for 11 months after IVIG. He can return to daycare with other children next week.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="147">This is a fully immunized 3-year-old boy who came in on day 7 of fever with conjunctival injection, cracked lips, swollen hands and a truncal rash.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="148" length="80">His parents had been giving children's ibuprofen every six hours without relief.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="229" length="41">CRP was 14 mg/dL, ESR 78 and albumin 2.9.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="271" length="54">Respiratory viral panel and rapid strep were negative.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="326" length="46">He met clinical criteria for Kawasaki disease.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="0" length="79">He received IVIG 2 g/kg over 12 hours along with a short course of IV steroids.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="80" length="70">The infusion was paused once for chills and finished at a slower rate.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="151" length="71">He was afebrile from 18 hours afterward and did not need a second dose.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="223" length="86">Echocardiogram showed a small aneurysm of the LAD (z-score +3.1) with normal function.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="310" length="77">Platelets rose to 710 by discharge, as expected in this phase of the illness.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="388" length="126">Moderate-dose ASA was reduced to 40.5 mg once daily for its antiplatelet effect, to prevent thrombosis in the affected vessel.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="515" length="106">Cardiology advises continuing for at least 6-8 weeks, and beyond that until the coronaries measure normal.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="622" length="51">Repeat imaging at 1, 2 and 6 weeks will guide this.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="0" length="69">He needed maintenance fluids for two days until he was drinking well.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="70" length="39">Child life helped him with blood draws.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="110" length="64">Peeling of the fingertips may occur and does not need treatment.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="0" length="125">The family should call right away if he is exposed to flu or chickenpox, because of the risk of Reye syndrome on salicylates.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="126" length="64">Ibuprofen should be avoided since it blunts the platelet effect.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="191" length="69">MMR and varicella vaccines must be deferred for 11 months after IVIG.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="261" length="55">He can return to daycare with other children next week.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-8">
        <patient_narrative>My mother is 88 and was doing crosswords the day before she went in with a broken pelvis. In the hospital she didn't know me, saw cats on the ceiling and tried to climb out of bed. She's better but not all the way. What made her so confused? Did she have a stroke?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="215">What made her so confused? Did she have a stroke?</phrase>
        </patient_question>
        <clinician_question>What caused her confusion during the hospitalization, and was it a stroke?</clinician_question>
        <note_excerpt>
SUMMARY:
88F, independent at baseline, with HTN, osteoporosis and presbycusis, admitted after tripping on a rug.

ACUTE ISSUES:
#Pubic rami fractures
Ortho recommended nonoperative management, WBAT. She worked with PT daily and was getting out of bed to a chair with one assist.

#AMS
On the second night she became inattentive and agitated with visual hallucinations, waxing and waning, CAM positive. Exam was nonfocal and MRI brain showed no infarct or hemorrhage. UA, CXR, TSH, B12 and lytes were unrevealing. Geriatrics felt this was delirium precipitated by IV morphine and diphenhydramine given for sleep. Bladder scan showed 800 cc retained and she had not moved her bowels in five days, both likely contributing. Being without her hearing aids and frequent overnight awakenings probably made matters worse. The offending meds were stopped, she was catheterized and disimpacted, and her sensorium improved markedly over four days. Her family was told that full recovery can take weeks.

CHRONIC ISSUES:
#HTN: Amlodipine continued.
#Osteoporosis: Vitamin D was 17 and repletion was begun.
#Medication reconciliation: There was some confusion over whether she takes aspirin for stroke prevention; her pharmacy confirmed that she does not.

She was discharged to a skilled nursing facility. DNR/DNI per her advance directive.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="8">SUMMARY:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="9" length="103">88F, independent at baseline, with HTN, osteoporosis and presbycusis, admitted after tripping on a rug.</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="0" length="13">ACUTE ISSUES:</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="14" length="21">#Pubic rami fractures</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="36" length="48">Ortho recommended nonoperative management, WBAT.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="85" length="79">She worked with PT daily and was getting out of bed to a chair with one assist.</sentence>
            <sentence id="7" paragraph_id="2" start_char_index="0" length="4">#AMS</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="5" length="116">On the second night she became inattentive and agitated with visual hallucinations, waxing and waning, CAM positive.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="122" length="64">Exam was nonfocal and MRI brain showed no infarct or hemorrhage.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="187" length="45">UA, CXR, TSH, B12 and lytes were unrevealing.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="233" length="98">Geriatrics felt this was delirium precipitated by IV morphine and diphenhydramine given for sleep.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="332" length="108">Bladder scan showed 800 cc retained and she had not moved her bowels in five days, both likely contributing.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="441" length="93">Being without her hearing aids and frequent overnight awakenings probably made matters worse.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="535" length="122">The offending meds were stopped, she was catheterized and disimpacted, and her sensorium improved markedly over four days.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="658" length="54">Her family was told that full recovery can take weeks.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="0" length="15">CHRONIC ISSUES:</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="16" length="27">#HTN: Amlodipine continued.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="44" length="56">#Osteoporosis: Vitamin D was 17 and repletion was begun.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="101" length="148">#Medication reconciliation: There was some confusion over whether she takes aspirin for stroke prevention; her pharmacy confirmed that she does not.</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="0" length="49">She was discharged to a skilled nursing facility.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="50" length="34">DNR/DNI per her advance directive.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-9">
        <patient_narrative>I had a valve replaced and about a week later my leg swelled up with a clot even though I was getting blood thinner shots the whole time. Now my chart says I'm allergic to heparin. I never had a rash or anything. Why does it say I'm allergic, and does it matter for the future?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="213">Why does it say I'm allergic, and does it matter for the future?</phrase>
        </patient_question>
        <clinician_question>Why is heparin listed as an allergy, and what are the future implications?</clinician_question>
        <note_excerpt>
The patient was brought to the operating room on 4/8 for aortic valve replacement with a 23 mm tissue valve. See the operative note for details. Cefazolin was used perioperatively, as his only prior allergy is a rash with sulfa. He was extubated that evening and weaned from pressors. Chest tubes and pacing wires came out per protocol. He was gently diuresed toward his preoperative weight. His stay was prolonged by an ileus, which resolved with bowel rest.

Platelets, which had recovered to 240 after bypass, fell to 71 on POD7 while on SQH. The same day his left calf became swollen and duplex showed a popliteal DVT. PF4 antibody was strongly positive (OD 2.4) and SRA confirmed HIT, an immune reaction to the drug that promotes clotting. All heparin was stopped and bivalirudin was begun. Counts recovered to 188 by POD13, and he was changed to apixaban for a three month course. Hematology advised lifelong avoidance of unfractionated heparin and LMWH, including line flushes, since re-exposure may cause life-threatening thrombosis. This has been entered as an allergy, and he should wear an alert bracelet and tell all providers. Should he ever need bypass again, hematology must be consulted beforehand to retest and choose an anticoagulant.

Predischarge echo showed a well-seated valve with a mean gradient of 9. The sternum was stable and the incision had no rash or drainage. He will need antibiotics before future dental work. He was discharged home with visiting nurses on POD14. Sternal precautions apply for eight weeks.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="108">The patient was brought to the operating room on 4/8 for aortic valve replacement with a 23 mm tissue valve.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="109" length="35">See the operative note for details.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="145" length="83">Cefazolin was used perioperatively, as his only prior allergy is a rash with sulfa.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="229" length="55">He was extubated that evening and weaned from pressors.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="285" length="51">Chest tubes and pacing wires came out per protocol.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="337" length="54">He was gently diuresed toward his preoperative weight.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="392" length="67">His stay was prolonged by an ileus, which resolved with bowel rest.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="0" length="84">Platelets, which had recovered to 240 after bypass, fell to 71 on POD7 while on SQH.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="85" length="76">The same day his left calf became swollen and duplex showed a popliteal DVT.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="162" length="121">PF4 antibody was strongly positive (OD 2.4) and SRA confirmed HIT, an immune reaction to the drug that promotes clotting.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="284" length="50">All heparin was stopped and bivalirudin was begun.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="335" length="90">Counts recovered to 188 by POD13, and he was changed to apixaban for a three month course.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="426" length="154">Hematology advised lifelong avoidance of unfractionated heparin and LMWH, including line flushes, since re-exposure may cause life-threatening thrombosis.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="581" length="97">This has been entered as an allergy, and he should wear an alert bracelet and tell all providers.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="679" length="112">Should he ever need bypass again, hematology must be consulted beforehand to retest and choose an anticoagulant.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="0" length="71">Predischarge echo showed a well-seated valve with a mean gradient of 9.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="72" length="64">The sternum was stable and the incision had no rash or drainage.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="137" length="51">He will need antibiotics before future dental work.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="189" length="53">He was discharged home with visiting nurses on POD14.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="243" length="42">Sternal precautions apply for eight weeks.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-10">
        <patient_narrative>My son has schizophrenia and this was his third admission this year. They put him on clozapine and he does seem more like himself, but now he has to get blood drawn every single week and he hates needles. Why did they pick this drug and why all the blood tests?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="205">Why did they pick this drug and why all the blood tests?</phrase>
        </patient_question>
        <clinician_question>Why was clozapine chosen, and why does it require weekly blood tests?</clinician_question>
        <note_excerpt>
LEGAL: He signed in voluntarily and remained so throughout.
SAFETY: He was on 15-minute checks and never required restraint.

PSYCHIATRIC:
This 26-year-old man with schizophrenia was brought in by his mother for worsening voices and fear that his food was poisoned. Urine drug screen and blood alcohol were negative. Review of records showed persistent psychosis despite adequate trials of olanzapine and of paliperidone LAI, with adherence confirmed. He has also made two suicide attempts in response to command hallucinations. Given treatment resistance and the evidence for reduced suicide risk, clozapine was recommended, and he consented. The dose was titrated over three weeks to 300 mg nightly. By week four the voices were faint and infrequent, he was eating full meals and he denied SI. He began attending groups and picked up drawing again.

MEDICAL:
Because the medication can rarely cause severe neutropenia and serious infection, ANC is to be checked weekly for the first six months. If counts stay normal, this can be spaced to every two weeks and then monthly after a year. ANC ranged from 3,400 to 4,600 here. Troponin and CRP were followed for the first four weeks to screen for myocarditis and stayed normal. Drooling was treated with sublingual atropine drops, and senna was started. Blood pressure was mildly orthostatic early on. A TB test required by the day program was negative.

PSYCHOSOCIAL:
Two family meetings were held. He will live with his mother and start a partial hospital program on Monday.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="59">LEGAL: He signed in voluntarily and remained so throughout.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="60" length="64">SAFETY: He was on 15-minute checks and never required restraint.</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="0" length="12">PSYCHIATRIC:</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="13" length="126">This 26-year-old man with schizophrenia was brought in by his mother for worsening voices and fear that his food was poisoned.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="140" length="50">Urine drug screen and blood alcohol were negative.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="191" length="134">Review of records showed persistent psychosis despite adequate trials of olanzapine and of paliperidone LAI, with adherence confirmed.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="326" length="76">He has also made two suicide attempts in response to command hallucinations.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="403" length="114">Given treatment resistance and the evidence for reduced suicide risk, clozapine was recommended, and he consented.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="518" length="57">The dose was titrated over three weeks to 300 mg nightly.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="576" length="93">By week four the voices were faint and infrequent, he was eating full meals and he denied SI.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="670" length="54">He began attending groups and picked up drawing again.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="0" length="8">MEDICAL:</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="9" length="135">Because the medication can rarely cause severe neutropenia and serious infection, ANC is to be checked weekly for the first six months.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="145" length="91">If counts stay normal, this can be spaced to every two weeks and then monthly after a year.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="237" length="36">ANC ranged from 3,400 to 4,600 here.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="274" length="100">Troponin and CRP were followed for the first four weeks to screen for myocarditis and stayed normal.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="375" length="75">Drooling was treated with sublingual atropine drops, and senna was started.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="451" length="47">Blood pressure was mildly orthostatic early on.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="499" length="51">A TB test required by the day program was negative.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="0" length="13">PSYCHOSOCIAL:</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="14" length="30">Two family meetings were held.</sentence>
            <sentence id="22" paragraph_id="3" start_char_index="45" length="76">He will live with his mother and start a partial hospital program on Monday.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-11">
        <patient_narrative>I got back from visiting family in Ghana and ended up in the ICU with malaria. I finished all the medicine and felt fine. Two weeks later I'm back in, yellow and exhausted and needing blood. Did the malaria come back, or was it something else?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="191">Did the malaria come back, or was it something else?</phrase>
        </patient_question>
        <clinician_question>Was his readmission with anemia caused by recurrent malaria?</clinician_question>
        <note_excerpt>
Mr. ___ is a 52M readmitted with fatigue, jaundice and dark urine. He was treated here 15 days ago for severe falciparum malaria (11% parasitemia) with IV artesunate followed by artemether-lumefantrine. He had not taken malaria prophylaxis during his trip.

# Anemia:
Hgb was 6.4, down from 11.0 at last discharge, with LDH 1,340, undetectable haptoglobin and retics 9%. Three sets of thick and thin smears 12h apart showed no parasites, and he was afebrile throughout. DAT was negative and G6PD activity was normal. There was no melena or other sign of bleeding. ID and heme agreed on post-artesunate delayed hemolysis, in which previously infected red cells are cleared 1-3 weeks after therapy. This is self-limited and does not represent treatment failure, so no further antimalarials were given. He was transfused 2u and started on folate. Hgb was 8.9 and stable x48h at discharge.

# AKI:
Cr 1.5 on arrival, back to 1.0 after fluids.

# Hepatitis B core Ab positive:
Surface antigen came back negative and surface antibody positive, c/w resolved infection.

# T2DM:
Metformin was held and resumed on discharge.

To do:
[ ] Weekly CBC x4.
[ ] Travel clinic visit before his next trip to Ghana, for malaria prevention counseling.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="66">Mr. ___ is a 52M readmitted with fatigue, jaundice and dark urine.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="67" length="135">He was treated here 15 days ago for severe falciparum malaria (11% parasitemia) with IV artesunate followed by artemether-lumefantrine.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="203" length="53">He had not taken malaria prophylaxis during his trip.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="0" length="9"># Anemia:</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="10" length="102">Hgb was 6.4, down from 11.0 at last discharge, with LDH 1,340, undetectable haptoglobin and retics 9%.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="113" length="98">Three sets of thick and thin smears 12h apart showed no parasites, and he was afebrile throughout.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="212" length="46">DAT was negative and G6PD activity was normal.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="259" length="46">There was no melena or other sign of bleeding.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="306" length="132">ID and heme agreed on post-artesunate delayed hemolysis, in which previously infected red cells are cleared 1-3 weeks after therapy.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="439" length="102">This is self-limited and does not represent treatment failure, so no further antimalarials were given.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="542" length="43">He was transfused 2u and started on folate.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="586" length="41">Hgb was 8.9 and stable x48h at discharge.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="0" length="6"># AKI:</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="7" length="44">Cr 1.5 on arrival, back to 1.0 after fluids.</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="0" length="31"># Hepatitis B core Ab positive:</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="32" length="89">Surface antigen came back negative and surface antibody positive, c/w resolved infection.</sentence>
            <sentence id="17" paragraph_id="4" start_char_index="0" length="7"># T2DM:</sentence>
            <sentence id="18" paragraph_id="4" start_char_index="8" length="44">Metformin was held and resumed on discharge.</sentence>
            <sentence id="19" paragraph_id="5" start_char_index="0" length="6">To do:</sentence>
            <sentence id="20" paragraph_id="5" start_char_index="7" length="18">[ ] Weekly CBC x4.</sentence>
            <sentence id="21" paragraph_id="5" start_char_index="26" length="89">[ ] Travel clinic visit before his next trip to Ghana, for malaria prevention counseling.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-12">
        <patient_narrative>I crashed my motorcycle and they had to take out my spleen. I got a bunch of shots before I left and a bottle of antibiotics they told me not to take yet. I was pretty out of it when they went over things. What do I need to do differently now that I don't have a spleen?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="206">What do I need to do differently now that I don't have a spleen?</phrase>
        </patient_question>
        <clinician_question>What precautions and follow-up does he need after splenectomy?</clinician_question>
        <note_excerpt>
29M helmeted motorcyclist, struck a guardrail at about 45 mph. GCS 15, hypotensive in the trauma bay, FAST positive. Taken directly to OR for ex-lap, where a shattered spleen (grade V) was removed. Received 4u whole blood. Completion CT showed L clavicle fx and L rib 8-10 fx, with no head or spine injury.

Transferred out of TSICU POD2. NGT out POD3, diet advanced. Drain amylase was low and the drain was removed. Clavicle managed in a sling per ortho. Road rash dressed daily with antibiotic ointment. Tetanus shot updated in the ED. Plts 680 at discharge, felt reactive; PCP to recheck in 2 wks.

Pt counseled on lifelong risk of overwhelming infection with encapsulated organisms. PCV20, Hib, MenACWY and MenB were given on the day of discharge. He needs second doses of both meningococcal vaccines in 8 wks, periodic boosters thereafter and a yearly flu vaccine. For T 100.4 or higher or rigors he is to take the standby amoxicillin-clavulanate immediately and go to the nearest ED. Any dog or cat bite needs same-day care, and he should seek advice before travel to areas with malaria or babesiosis. Advised to carry a wallet card or bracelet noting asplenia. No lifting &gt;10 lb for 6 wks after laparotomy.

His motorcycle gear and belongings were returned by security. Discharged home POD7 with his brother.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="62">29M helmeted motorcyclist, struck a guardrail at about 45 mph.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="63" length="53">GCS 15, hypotensive in the trauma bay, FAST positive.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="117" length="80">Taken directly to OR for ex-lap, where a shattered spleen (grade V) was removed.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="198" length="24">Received 4u whole blood.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="223" length="83">Completion CT showed L clavicle fx and L rib 8-10 fx, with no head or spine injury.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="0" length="30">Transferred out of TSICU POD2.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="31" length="28">NGT out POD3, diet advanced.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="60" length="48">Drain amylase was low and the drain was removed.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="109" length="38">Clavicle managed in a sling per ortho.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="148" length="49">Road rash dressed daily with antibiotic ointment.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="198" length="31">Tetanus shot updated in the ED.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="230" length="62">Plts 680 at discharge, felt reactive; PCP to recheck in 2 wks.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="0" length="84">Pt counseled on lifelong risk of overwhelming infection with encapsulated organisms.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="85" length="64">PCV20, Hib, MenACWY and MenB were given on the day of discharge.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="150" length="117">He needs second doses of both meningococcal vaccines in 8 wks, periodic boosters thereafter and a yearly flu vaccine.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="268" length="119">For T 100.4 or higher or rigors he is to take the standby amoxicillin-clavulanate immediately and go to the nearest ED.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="388" length="117">Any dog or cat bite needs same-day care, and he should seek advice before travel to areas with malaria or babesiosis.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="506" length="59">Advised to carry a wallet card or bracelet noting asplenia.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="566" length="45">No lifting &gt;10 lb for 6 wks after laparotomy.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="0" length="61">His motorcycle gear and belongings were returned by security.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="62" length="38">Discharged home POD7 with his brother.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-13">
        <patient_narrative>I went in for vomiting and they said I had ketoacidosis. I have type 2, not type 1, and my meter never read above 180 that whole week. I'd actually been doing really well on a low carb diet and losing weight. How could I get ketoacidosis when my sugars were normal?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="209">How could I get ketoacidosis when my sugars were normal?</phrase>
        </patient_question>
        <clinician_question>Why did she develop ketoacidosis despite near-normal blood glucose?</clinician_question>
        <note_excerpt>
Patient is a 55-year-old woman with T2DM, obesity and GERD who presented with two days of emesis and rapid breathing. Labs were notable for pH 7.14, bicarbonate 9, anion gap 26 and BHB 6.8, with a glucose of only 164. Lactate, salicylate and toxic alcohol levels were unremarkable. Lipase was normal, as was a CT of the abdomen.

Her presentation was consistent with euglycemic DKA related to empagliflozin, begun two months ago. As explained to her, this agent causes glucose to be lost in the urine, which keeps readings low even while a relative lack of insulin drives ketone production. She had also cut carbohydrates to under 20 g a day for the past three weeks. Seeing good numbers at home, she had stopped her glargine five days before admission. Endocrinology felt that these together, with dehydration from vomiting, precipitated the episode. GAD-65 antibodies were negative and C-peptide was preserved, arguing against type 1.

She was treated in the ICU with insulin and D10 infusions, and the gap closed in 30 hours. Potassium and phosphate were replaced. She was bridged back to glargine 18 units. Sugars on the floor ran 120-190. SGLT2 inhibitors have been removed from her medication list. The diabetes educator supplied a new meter and test strips.

She had streaks of blood in one episode of vomiting, thought to be a small Mallory-Weiss tear. Hemoglobin was normal and omeprazole was continued. A vaginal yeast infection was treated with one dose of fluconazole. She is due for a dilated eye exam.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="117">Patient is a 55-year-old woman with T2DM, obesity and GERD who presented with two days of emesis and rapid breathing.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="118" length="99">Labs were notable for pH 7.14, bicarbonate 9, anion gap 26 and BHB 6.8, with a glucose of only 164.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="218" length="63">Lactate, salicylate and toxic alcohol levels were unremarkable.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="282" length="46">Lipase was normal, as was a CT of the abdomen.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="99">Her presentation was consistent with euglycemic DKA related to empagliflozin, begun two months ago.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="100" length="160">As explained to her, this agent causes glucose to be lost in the urine, which keeps readings low even while a relative lack of insulin drives ketone production.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="261" length="76">She had also cut carbohydrates to under 20 g a day for the past three weeks.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="338" length="85">Seeing good numbers at home, she had stopped her glargine five days before admission.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="424" length="97">Endocrinology felt that these together, with dehydration from vomiting, precipitated the episode.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="522" length="84">GAD-65 antibodies were negative and C-peptide was preserved, arguing against type 1.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="0" length="90">She was treated in the ICU with insulin and D10 infusions, and the gap closed in 30 hours.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="91" length="38">Potassium and phosphate were replaced.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="130" length="42">She was bridged back to glargine 18 units.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="173" length="32">Sugars on the floor ran 120-190.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="206" length="60">SGLT2 inhibitors have been removed from her medication list.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="267" length="59">The diabetes educator supplied a new meter and test strips.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="0" length="94">She had streaks of blood in one episode of vomiting, thought to be a small Mallory-Weiss tear.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="95" length="51">Hemoglobin was normal and omeprazole was continued.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="147" length="67">A vaginal yeast infection was treated with one dose of fluconazole.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="215" length="34">She is due for a dilated eye exam.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-14">
        <patient_narrative>My father's scan showed an aneurysm in his belly while he was in for something else entirely. They sent him home without fixing it. His own brother died of one. Why didn't they operate on it while he was there? It feels like he's walking around with a time bomb.</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="161">Why didn't they operate on it while he was there?</phrase>
        </patient_question>
        <clinician_question>Why was his abdominal aortic aneurysm not repaired during this admission?</clinician_question>
        <note_excerpt>
74 year old man, current smoker, with HTN and BPH, admitted with fever, dysuria and low back pain.

#Acute bacterial prostatitis with bacteremia
Urine and 2/2 blood cultures grew Klebsiella. CT showed no prostatic abscess, so urology saw no need to operate. He improved on ceftriaxone and goes home on TMP-SMX to complete four weeks. A Foley was placed for retention, and he passed a voiding trial on HD4.

#AAA
The same scan incidentally showed a 4.4 cm infrarenal fusiform aneurysm. There was no stranding, wall irregularity or leak to suggest infection or impending rupture. He had no tenderness over it, and his back pain resolved with antibiotics. Vascular was consulted and noted that at this size the yearly rupture risk is about 1% or less, which is lower than the risk of intervention. Repair would be offered at 5.5 cm, for growth over 0.5 cm in six months, or for symptoms. They recommended surveillance, with a first duplex in six months given his family history. Atorvastatin and aspirin were started, and BP goal is &lt;130/80. He knows to call 911 for sudden severe abdominal or back pain.

#Tobacco use
Nicotine patches were provided. He qualifies for a lung cancer screening scan.

#Umbilical hernia
Small, reducible, and he does not want it fixed.

He was walking independently and was sent home without services.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="98">74 year old man, current smoker, with HTN and BPH, admitted with fever, dysuria and low back pain.</sentence>
            <sentence id="2" paragraph_id="1" start_char_index="0" length="44">#Acute bacterial prostatitis with bacteremia</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="45" length="45">Urine and 2/2 blood cultures grew Klebsiella.</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="91" length="66">CT showed no prostatic abscess, so urology saw no need to operate.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="158" length="75">He improved on ceftriaxone and goes home on TMP-SMX to complete four weeks.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="234" length="71">A Foley was placed for retention, and he passed a voiding trial on HD4.</sentence>
            <sentence id="7" paragraph_id="2" start_char_index="0" length="4">#AAA</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="5" length="72">The same scan incidentally showed a 4.4 cm infrarenal fusiform aneurysm.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="78" length="92">There was no stranding, wall irregularity or leak to suggest infection or impending rupture.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="171" length="74">He had no tenderness over it, and his back pain resolved with antibiotics.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="246" length="141">Vascular was consulted and noted that at this size the yearly rupture risk is about 1% or less, which is lower than the risk of intervention.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="388" length="89">Repair would be offered at 5.5 cm, for growth over 0.5 cm in six months, or for symptoms.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="478" length="90">They recommended surveillance, with a first duplex in six months given his family history.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="569" length="62">Atorvastatin and aspirin were started, and BP goal is &lt;130/80.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="632" length="62">He knows to call 911 for sudden severe abdominal or back pain.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="0" length="12">#Tobacco use</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="13" length="31">Nicotine patches were provided.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="45" length="46">He qualifies for a lung cancer screening scan.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="0" length="17">#Umbilical hernia</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="18" length="48">Small, reducible, and he does not want it fixed.</sentence>
            <sentence id="21" paragraph_id="5" start_char_index="0" length="64">He was walking independently and was sent home without services.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-15">
        <patient_narrative>My wife collapsed at home and I did CPR until the ambulance came. They got her heart going and kept her cold and asleep. After six days the doctors told us she wouldn't wake up and we let her go. Her eyes were opening sometimes. How did they know she wouldn't recover? I can't stop wondering if we gave up too early.</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="229">How did they know she wouldn't recover?</phrase>
        </patient_question>
        <clinician_question>What findings established her poor neurological prognosis after cardiac arrest?</clinician_question>
        <note_excerpt>
The patient was a 63-year-old woman admitted to the CCU following an out-of-hospital VF arrest. She was found down after an unknown interval, and ROSC was achieved after 38 minutes of resuscitation. Angiography showed an occluded proximal LAD, which was stented. She was maintained at 33 C for 24 hours and then slowly rewarmed. Shock was supported with norepinephrine and dobutamine, both off by day 4. EF recovered from 20% to 35%. Aspiration pneumonia was treated with ampicillin-sulbactam. Renal and hepatic function were near normal by day 4, leaving no metabolic explanation for her coma.

More than 72 hours after rewarming and the last sedative, she had no pupillary or corneal reflexes and no motor response to pain. EEG showed unreactive burst suppression. Cortical N20 responses were absent bilaterally on SSEP. MRI demonstrated diffuse restricted diffusion throughout the cortex and basal ganglia, in keeping with severe anoxic injury. NSE was 148 at 48 hours. Intermittent eye opening coincided with bursts on the tracing and was judged to be myoclonus rather than awareness. Two neurologists independently concluded that there was no realistic chance of regaining consciousness.

Lubricating ointment was used for her eyes. Palliative care and the chaplain supported the family. Her husband shared that she would never have wanted to be kept alive on machines. She was transitioned to comfort measures and extubated on day 6. She died peacefully that evening with family present. Autopsy was declined.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="95">The patient was a 63-year-old woman admitted to the CCU following an out-of-hospital VF arrest.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="96" length="102">She was found down after an unknown interval, and ROSC was achieved after 38 minutes of resuscitation.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="199" length="63">Angiography showed an occluded proximal LAD, which was stented.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="263" length="65">She was maintained at 33 C for 24 hours and then slowly rewarmed.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="329" length="74">Shock was supported with norepinephrine and dobutamine, both off by day 4.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="404" length="29">EF recovered from 20% to 35%.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="434" length="59">Aspiration pneumonia was treated with ampicillin-sulbactam.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="494" length="100">Renal and hepatic function were near normal by day 4, leaving no metabolic explanation for her coma.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="0" length="129">More than 72 hours after rewarming and the last sedative, she had no pupillary or corneal reflexes and no motor response to pain.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="130" length="40">EEG showed unreactive burst suppression.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="171" length="55">Cortical N20 responses were absent bilaterally on SSEP.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="227" length="124">MRI demonstrated diffuse restricted diffusion throughout the cortex and basal ganglia, in keeping with severe anoxic injury.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="352" length="24">NSE was 148 at 48 hours.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="377" length="115">Intermittent eye opening coincided with bursts on the tracing and was judged to be myoclonus rather than awareness.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="493" length="103">Two neurologists independently concluded that there was no realistic chance of regaining consciousness.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="0" length="43">Lubricating ointment was used for her eyes.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="44" length="54">Palliative care and the chaplain supported the family.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="99" length="81">Her husband shared that she would never have wanted to be kept alive on machines.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="181" length="64">She was transitioned to comfort measures and extubated on day 6.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="246" length="53">She died peacefully that evening with family present.</sentence>
            <sentence id="21" paragraph_id="2" start_char_index="300" length="21">Autopsy was declined.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-16">
        <patient_narrative>I had my prostate scraped last week and came back because I couldn't pee and it was all blood. They've sent me home with the catheter and I'm off my Xarelto. I had a mini stroke once so that makes me nervous. When am I supposed to start the Xarelto again?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="209">When am I supposed to start the Xarelto again?</phrase>
        </patient_question>
        <clinician_question>When should he resume rivaroxaban?</clinician_question>
        <note_excerpt>
Pt is a 72M POD8 from TURP who presented to the ED in clot retention. PMH includes AF on rivaroxaban with a TIA six years ago. He had restarted his anticoagulant on his own on POD2, earlier than instructed. A 24 Fr three-way was placed, hand irrigated for 400 cc of clot, and CBI started. Hct fell from 39 to 27. Rivaroxaban was held from admission. As the urine failed to clear, he went to the OR on HD2 for cystoscopy, clot evacuation and fulguration of a bleeder at the bladder neck. CBI was clamped on HD3 and urine stayed light pink to yellow. He did not need blood products. Bladder spasms were treated with oxybutynin, which he should stop the day before his voiding trial.

Cardiology weighed his stroke risk against rebleeding and felt a brief interruption was acceptable, without bridging. The agreed plan is to resume 20 mg with dinner on 6/17, one week after fulguration, provided the urine has been free of visible blood for 48 hours. If it is still red or he passes clots, he should keep holding and phone the urology office that day. He should not substitute aspirin or NSAIDs in the meantime. Metoprolol was continued with good rate control.

Prostate chips from the original surgery showed benign hyperplasia. He is to start finasteride 5 mg daily. Lisinopril may be started again tomorrow. He was taught leg bag care and goes home with the catheter. Voiding trial is booked for 6/14.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="69">Pt is a 72M POD8 from TURP who presented to the ED in clot retention.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="70" length="56">PMH includes AF on rivaroxaban with a TIA six years ago.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="127" length="79">He had restarted his anticoagulant on his own on POD2, earlier than instructed.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="207" length="81">A 24 Fr three-way was placed, hand irrigated for 400 cc of clot, and CBI started.</sentence>
            <sentence id="5" paragraph_id="0" start_char_index="289" length="23">Hct fell from 39 to 27.</sentence>
            <sentence id="6" paragraph_id="0" start_char_index="313" length="36">Rivaroxaban was held from admission.</sentence>
            <sentence id="7" paragraph_id="0" start_char_index="350" length="136">As the urine failed to clear, he went to the OR on HD2 for cystoscopy, clot evacuation and fulguration of a bleeder at the bladder neck.</sentence>
            <sentence id="8" paragraph_id="0" start_char_index="487" length="61">CBI was clamped on HD3 and urine stayed light pink to yellow.</sentence>
            <sentence id="9" paragraph_id="0" start_char_index="549" length="31">He did not need blood products.</sentence>
            <sentence id="10" paragraph_id="0" start_char_index="581" length="99">Bladder spasms were treated with oxybutynin, which he should stop the day before his voiding trial.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="0" length="117">Cardiology weighed his stroke risk against rebleeding and felt a brief interruption was acceptable, without bridging.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="118" length="147">The agreed plan is to resume 20 mg with dinner on 6/17, one week after fulguration, provided the urine has been free of visible blood for 48 hours.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="266" length="100">If it is still red or he passes clots, he should keep holding and phone the urology office that day.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="367" length="59">He should not substitute aspirin or NSAIDs in the meantime.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="427" length="48">Metoprolol was continued with good rate control.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="0" length="67">Prostate chips from the original surgery showed benign hyperplasia.</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="68" length="38">He is to start finasteride 5 mg daily.</sentence>
            <sentence id="18" paragraph_id="2" start_char_index="107" length="41">Lisinopril may be started again tomorrow.</sentence>
            <sentence id="19" paragraph_id="2" start_char_index="149" length="59">He was taught leg bag care and goes home with the catheter.</sentence>
            <sentence id="20" paragraph_id="2" start_char_index="209" length="33">Voiding trial is booked for 6/14.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-17">
        <patient_narrative>I started a gout pill about a month before all this. Then I got a rash all over, my face blew up and I had fevers. I understand the rash was a drug reaction. But why do I have to be on prednisone for months when my skin already looks fine? I can't sleep on it and I'm eating everything in sight.</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="158">But why do I have to be on prednisone for months when my skin already looks fine?</phrase>
        </patient_question>
        <clinician_question>Why does he need a prolonged prednisone taper after his rash resolved?</clinician_question>
        <note_excerpt>
Brief Hospital Course:
58M w/ gout, HTN, CKD3a p/w fever, facial edema and a morbilliform eruption over 70% BSA, five weeks after starting allopurinol.

# DRESS
Eos peaked at 3,100 with atypical lymphs, and RegiSCAR score was 7 (definite). Skin bx showed interface dermatitis with eosinophils. No mucosal involvement or sloughing. He had significant visceral involvement, with ALT up to 640 and Cr up to 2.9 from presumed AIN. Troponin and TTE were normal. Allopurinol was stopped and prednisone 80 mg started, with fading of the rash within a week. When the dose was dropped to 40 mg on HD8, fever returned and transaminases doubled, so it was put back to 60 mg. At discharge the skin is nearly clear, but ALT (172) and Cr (1.8) have yet to normalize. Derm emphasized that organ inflammation can outlast cutaneous findings and commonly relapses with rapid withdrawal of steroids. They recommend tapering over about 12 weeks, guided by weekly CBC/diff, LFTs and Cr. Triamcinolone and emollients were used for itchy skin. HLA-B*58:01 returned positive.

# Insomnia
Melatonin was offered to help him sleep.

# Gout
No flare this admission. Rheum will discuss other urate-lowering pills in a few months.

# Prophylaxis: Calcium, vitamin D, a PPI and atovaquone while on prednisone.
# Follow-up: Check TSH in 3 months for delayed thyroiditis.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="22">Brief Hospital Course:</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="23" length="128">58M w/ gout, HTN, CKD3a p/w fever, facial edema and a morbilliform eruption over 70% BSA, five weeks after starting allopurinol.</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="0" length="7"># DRESS</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="8" length="78">Eos peaked at 3,100 with atypical lymphs, and RegiSCAR score was 7 (definite).</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="87" length="53">Skin bx showed interface dermatitis with eosinophils.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="141" length="36">No mucosal involvement or sloughing.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="178" length="95">He had significant visceral involvement, with ALT up to 640 and Cr up to 2.9 from presumed AIN.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="274" length="29">Troponin and TTE were normal.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="304" length="92">Allopurinol was stopped and prednisone 80 mg started, with fading of the rash within a week.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="397" length="113">When the dose was dropped to 40 mg on HD8, fever returned and transaminases doubled, so it was put back to 60 mg.</sentence>
            <sentence id="11" paragraph_id="1" start_char_index="511" length="88">At discharge the skin is nearly clear, but ALT (172) and Cr (1.8) have yet to normalize.</sentence>
            <sentence id="12" paragraph_id="1" start_char_index="600" length="127">Derm emphasized that organ inflammation can outlast cutaneous findings and commonly relapses with rapid withdrawal of steroids.</sentence>
            <sentence id="13" paragraph_id="1" start_char_index="728" length="84">They recommend tapering over about 12 weeks, guided by weekly CBC/diff, LFTs and Cr.</sentence>
            <sentence id="14" paragraph_id="1" start_char_index="813" length="54">Triamcinolone and emollients were used for itchy skin.</sentence>
            <sentence id="15" paragraph_id="1" start_char_index="868" length="30">HLA-B*58:01 returned positive.</sentence>
            <sentence id="16" paragraph_id="2" start_char_index="0" length="10"># Insomnia</sentence>
            <sentence id="17" paragraph_id="2" start_char_index="11" length="40">Melatonin was offered to help him sleep.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="0" length="6"># Gout</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="7" length="24">No flare this admission.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="32" length="62">Rheum will discuss other urate-lowering pills in a few months.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="0" length="76"># Prophylaxis: Calcium, vitamin D, a PPI and atovaquone while on prednisone.</sentence>
            <sentence id="22" paragraph_id="4" start_char_index="77" length="59"># Follow-up: Check TSH in 3 months for delayed thyroiditis.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-18">
        <patient_narrative>My 19 year old broke his shin playing soccer and had a rod put in. That same night they rushed him back and cut his leg open on both sides, and now he has huge scars and a skin graft. Why did he need the second surgery? Did something go wrong with the rod?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="184">Why did he need the second surgery? Did something go wrong with the rod?</phrase>
        </patient_question>
        <clinician_question>Why did he require fasciotomy, and was there a problem with the tibial nail?</clinician_question>
        <note_excerpt>
The patient presented to the emergency department after a collision during a soccer match and was evaluated by the orthopedic team. He was found to have a closed, comminuted right tibial shaft fracture. He was taken to the operating room the same day for intramedullary nailing, which he tolerated well. He was transferred from the PACU to the floor in stable condition.

About eight hours later he had escalating pain despite opioids, severe pain on passive toe stretch, a tense calf and new numbness in the first web space. Anterior compartment pressure measured 58 mmHg against a diastolic of 70. Acute compartment syndrome was diagnosed and he underwent emergent two-incision, four-compartment release to prevent permanent muscle and nerve damage. The muscle bulged on opening but was pink and contractile throughout. Fluoroscopy showed the hardware well positioned with alignment maintained. The attending explained to his parents that the swelling is a recognized consequence of this injury in young men and did not reflect a fault with the implant.

A wound VAC was applied and changed every 48 to 72 hours. The medial wound was closed on day 4. The lateral wound remained too swollen to close and was covered with a split-thickness skin graft on day 7. CK peaked at 4,200 and renal function stayed normal. He received perioperative antibiotics for each surgery per routine.

At discharge his pain was controlled on oral medication and he was voiding spontaneously. He is touch-down weight bearing on the right leg with crutches. He will take aspirin for four weeks for DVT prophylaxis. The scars and donor site should be protected from the sun. The rod does not need to be removed routinely. Follow-up is in two weeks with radiographs.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="131">The patient presented to the emergency department after a collision during a soccer match and was evaluated by the orthopedic team.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="132" length="70">He was found to have a closed, comminuted right tibial shaft fracture.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="203" length="100">He was taken to the operating room the same day for intramedullary nailing, which he tolerated well.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="304" length="66">He was transferred from the PACU to the floor in stable condition.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="153">About eight hours later he had escalating pain despite opioids, severe pain on passive toe stretch, a tense calf and new numbness in the first web space.</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="154" length="73">Anterior compartment pressure measured 58 mmHg against a diastolic of 70.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="228" length="151">Acute compartment syndrome was diagnosed and he underwent emergent two-incision, four-compartment release to prevent permanent muscle and nerve damage.</sentence>
            <sentence id="8" paragraph_id="1" start_char_index="380" length="69">The muscle bulged on opening but was pink and contractile throughout.</sentence>
            <sentence id="9" paragraph_id="1" start_char_index="450" length="74">Fluoroscopy showed the hardware well positioned with alignment maintained.</sentence>
            <sentence id="10" paragraph_id="1" start_char_index="525" length="158">The attending explained to his parents that the swelling is a recognized consequence of this injury in young men and did not reflect a fault with the implant.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="0" length="57">A wound VAC was applied and changed every 48 to 72 hours.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="58" length="37">The medial wound was closed on day 4.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="96" length="107">The lateral wound remained too swollen to close and was covered with a split-thickness skin graft on day 7.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="204" length="52">CK peaked at 4,200 and renal function stayed normal.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="257" length="67">He received perioperative antibiotics for each surgery per routine.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="0" length="89">At discharge his pain was controlled on oral medication and he was voiding spontaneously.</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="90" length="63">He is touch-down weight bearing on the right leg with crutches.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="154" length="56">He will take aspirin for four weeks for DVT prophylaxis.</sentence>
            <sentence id="19" paragraph_id="3" start_char_index="211" length="58">The scars and donor site should be protected from the sun.</sentence>
            <sentence id="20" paragraph_id="3" start_char_index="270" length="46">The rod does not need to be removed routinely.</sentence>
            <sentence id="21" paragraph_id="3" start_char_index="317" length="43">Follow-up is in two weeks with radiographs.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-19">
        <patient_narrative>My sister has Parkinson's and keeps getting pneumonia. This time they said she can only have pureed food and that awful thickened water, and she hates it. Her teeth are fine and she never chokes that I've seen. Why can't she have regular food and drinks?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="211">Why can't she have regular food and drinks?</phrase>
        </patient_question>
        <clinician_question>Why was she placed on a pureed diet with thickened liquids?</clinician_question>
        <note_excerpt>
76F with Parkinson disease x12 yrs, from assisted living, admitted with cough, fever and lethargy.

ACTIVE PROBLEMS
1) Sepsis 2/2 PNA
CXR showed a RLL infiltrate, her third in a dependent lobe in eight months. She got 2 L of fluid and five days of ampicillin-sulbactam, and was off O2 by HD3.

2) Oropharyngeal dysphagia
VFSS showed delayed swallow initiation, with thin barium passing below the vocal cords on most trials. She did not cough or sense this (silent aspiration), which explains why it has gone unnoticed at meals. Chewable solids left heavy pharyngeal residue that she was unable to clear. With mildly thick liquids and puree there was no airway entry. This is attributed to progression of her PD and is the likely cause of her recurrent pneumonias, so SLP recommended limiting her to those textures. She will have outpatient swallow therapy and a repeat study in 6-8 weeks to see if the diet can be upgraded. A PEG was discussed, and she declined it.

3) Parkinson disease
Carbidopa-levodopa was given on her regular home schedule. Doses should be kept apart from high-protein food.

4) Constipation
Resolved after a tap water enema.

INACTIVE PROBLEMS
Glaucoma drops and sertraline were continued. Her sister was updated daily by phone. She returns to her facility with PT and OT.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="98">76F with Parkinson disease x12 yrs, from assisted living, admitted with cough, fever and lethargy.</sentence>
            <sentence id="2" paragraph_id="1" start_char_index="0" length="15">ACTIVE PROBLEMS</sentence>
            <sentence id="3" paragraph_id="1" start_char_index="16" length="17">1) Sepsis 2/2 PNA</sentence>
            <sentence id="4" paragraph_id="1" start_char_index="34" length="75">CXR showed a RLL infiltrate, her third in a dependent lobe in eight months.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="110" length="82">She got 2 L of fluid and five days of ampicillin-sulbactam, and was off O2 by HD3.</sentence>
            <sentence id="6" paragraph_id="2" start_char_index="0" length="26">2) Oropharyngeal dysphagia</sentence>
            <sentence id="7" paragraph_id="2" start_char_index="27" length="102">VFSS showed delayed swallow initiation, with thin barium passing below the vocal cords on most trials.</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="130" length="103">She did not cough or sense this (silent aspiration), which explains why it has gone unnoticed at meals.</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="234" length="75">Chewable solids left heavy pharyngeal residue that she was unable to clear.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="310" length="62">With mildly thick liquids and puree there was no airway entry.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="373" length="147">This is attributed to progression of her PD and is the likely cause of her recurrent pneumonias, so SLP recommended limiting her to those textures.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="521" length="108">She will have outpatient swallow therapy and a repeat study in 6-8 weeks to see if the diet can be upgraded.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="630" length="41">A PEG was discussed, and she declined it.</sentence>
            <sentence id="14" paragraph_id="3" start_char_index="0" length="20">3) Parkinson disease</sentence>
            <sentence id="15" paragraph_id="3" start_char_index="21" length="58">Carbidopa-levodopa was given on her regular home schedule.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="80" length="50">Doses should be kept apart from high-protein food.</sentence>
            <sentence id="17" paragraph_id="4" start_char_index="0" length="15">4) Constipation</sentence>
            <sentence id="18" paragraph_id="4" start_char_index="16" length="33">Resolved after a tap water enema.</sentence>
            <sentence id="19" paragraph_id="5" start_char_index="0" length="17">INACTIVE PROBLEMS</sentence>
            <sentence id="20" paragraph_id="5" start_char_index="18" length="45">Glaucoma drops and sertraline were continued.</sentence>
            <sentence id="21" paragraph_id="5" start_char_index="64" length="38">Her sister was updated daily by phone.</sentence>
            <sentence id="22" paragraph_id="5" start_char_index="103" length="43">She returns to her facility with PT and OT.</sentence>
        </note_excerpt_sentences>
    </case>
    <case id="held-out-20">
        <patient_narrative>I had crushing chest pain the day after my husband's funeral and the ER said heart attack. Then they did the catheter and didn't put in any stents, and someone said my arteries were clean. I'm on heart pills now anyway. So did I have a heart attack or not, and is the damage permanent?</patient_narrative>
        <patient_question>
            <phrase id="0" start_char_index="220">So did I have a heart attack or not, and is the damage permanent?</phrase>
        </patient_question>
        <clinician_question>Did she have a myocardial infarction, and will her heart function recover?</clinician_question>
        <note_excerpt>
69 y/o F with hypothyroidism and migraines presented with two hours of substernal chest pain. Her father had a heart attack at 60. ECG showed anterior ST elevations and hs-troponin was 890, so the cath lab was activated for presumed STEMI. She was given aspirin and heparin en route.

CORONARIES:
Angiography revealed no obstructive disease, plaque rupture or dissection. The radial access site had a small bruise with no damage to the artery on ultrasound.

PUMP:
LV-gram and TTE showed apical ballooning with a hyperkinetic base, EF 30%. CMR showed edema but no late gadolinium enhancement, i.e. no infarct or scar. Findings are diagnostic of takotsubo (stress) cardiomyopathy, presumably triggered by her recent bereavement, rather than MI. She needed one dose of IV furosemide for mild congestion. Repeat study on HD5 showed EF already up to 45%, and full normalization is expected within 1-2 months. Metoprolol succinate and lisinopril were started, to be reassessed after an echo in 6 weeks. She was told that recurrence is uncommon.

RHYTHM:
QTc lengthened to 520 on HD2 and was 455 by discharge. No arrhythmia was seen on the heart monitor.

OTHER:
Sumatriptan was taken off her list. TSH was normal on her usual levothyroxine. Social work gave her information on a grief support group for those who have lost a husband or wife.
        </note_excerpt>
        <note_excerpt_sentences>
            <sentence id="1" paragraph_id="0" start_char_index="0" length="93">69 y/o F with hypothyroidism and migraines presented with two hours of substernal chest pain.</sentence>
            <sentence id="2" paragraph_id="0" start_char_index="94" length="36">Her father had a heart attack at 60.</sentence>
            <sentence id="3" paragraph_id="0" start_char_index="131" length="108">ECG showed anterior ST elevations and hs-troponin was 890, so the cath lab was activated for presumed STEMI.</sentence>
            <sentence id="4" paragraph_id="0" start_char_index="240" length="43">She was given aspirin and heparin en route.</sentence>
            <sentence id="5" paragraph_id="1" start_char_index="0" length="11">CORONARIES:</sentence>
            <sentence id="6" paragraph_id="1" start_char_index="12" length="74">Angiography revealed no obstructive disease, plaque rupture or dissection.</sentence>
            <sentence id="7" paragraph_id="1" start_char_index="87" length="85">The radial access site had a small bruise with no damage to the artery on ultrasound.</sentence>
            <sentence id="8" paragraph_id="2" start_char_index="0" length="5">PUMP:</sentence>
            <sentence id="9" paragraph_id="2" start_char_index="6" length="74">LV-gram and TTE showed apical ballooning with a hyperkinetic base, EF 30%.</sentence>
            <sentence id="10" paragraph_id="2" start_char_index="81" length="77">CMR showed edema but no late gadolinium enhancement, i.e. no infarct or scar.</sentence>
            <sentence id="11" paragraph_id="2" start_char_index="159" length="125">Findings are diagnostic of takotsubo (stress) cardiomyopathy, presumably triggered by her recent bereavement, rather than MI.</sentence>
            <sentence id="12" paragraph_id="2" start_char_index="285" length="57">She needed one dose of IV furosemide for mild congestion.</sentence>
            <sentence id="13" paragraph_id="2" start_char_index="343" length="102">Repeat study on HD5 showed EF already up to 45%, and full normalization is expected within 1-2 months.</sentence>
            <sentence id="14" paragraph_id="2" start_char_index="446" length="92">Metoprolol succinate and lisinopril were started, to be reassessed after an echo in 6 weeks.</sentence>
            <sentence id="15" paragraph_id="2" start_char_index="539" length="41">She was told that recurrence is uncommon.</sentence>
            <sentence id="16" paragraph_id="3" start_char_index="0" length="7">RHYTHM:</sentence>
            <sentence id="17" paragraph_id="3" start_char_index="8" length="54">QTc lengthened to 520 on HD2 and was 455 by discharge.</sentence>
            <sentence id="18" paragraph_id="3" start_char_index="63" length="44">No arrhythmia was seen on the heart monitor.</sentence>
            <sentence id="19" paragraph_id="4" start_char_index="0" length="6">OTHER:</sentence>
            <sentence id="20" paragraph_id="4" start_char_index="7" length="35">Sumatriptan was taken off her list.</sentence>
            <sentence id="21" paragraph_id="4" start_char_index="43" length="42">TSH was normal on her usual levothyroxine.</sentence>
            <sentence id="22" paragraph_id="4" start_char_index="86" length="100">Social work gave her information on a grief support group for those who have lost a husband or wife.</sentence>
        </note_excerpt_sentences>
    </case>
</annotations>
